import type { Manifest } from '../manifest/value.ts';
import { withHelm } from '../sources/helm/prepare.ts';
import { kindOf } from '../sources/kind.ts';
import { renderSource } from '../sources/render.ts';
import type { Source } from '../sources/source.ts';
import { requestOf } from './remember.ts';
import { renderSteadily } from './render.ts';
import type { Memory } from './settings.ts';

/** Renders any source, and keeps a chart's generated values. */
export async function renderRemembering(source: Source, memory: Memory): Promise<Manifest[]> {
  if (kindOf(source) !== 'helm') return renderSource(source);
  const { manifests } = await withHelm(source, (helm) => renderSteadily(requestOf(helm, source.app, memory)));
  return [...manifests];
}
