import type { Manifest } from '../manifest/value.ts';
import { writeObjects } from '../manifest/write.ts';
import { objectsOf } from '../rules/evaluation.ts';
import { kindOf } from '../sources/kind.ts';
import type { Source } from '../sources/source.ts';
import { evaluate, settingsOf } from './evaluate.ts';
import { sourceInput } from './input.ts';
import type { PipelineOptions } from './options.ts';

/** What Argo CD is served for a source: one JSON object on each line. An unchanged chart's comes from a cache. */
export async function desiredState(
  source: Source,
  config: string | undefined,
  options: PipelineOptions,
): Promise<string | Buffer> {
  const input = sourceInput(source, config);
  const settings = await settingsOf(input, options);
  const finish = async (manifests?: readonly Manifest[]): Promise<string> =>
    writeObjects(
      objectsOf([await evaluate({ ...input, rendered: manifests && { manifests } }, options, settings)]),
      'json',
    );

  const { memory } = options;
  if (!memory || kindOf(source) !== 'helm') return finish();
  const { withHelm } = await import('../sources/helm/prepare.ts');
  const { remember } = await import('../memory/remember.ts');
  const key = JSON.stringify([settings.fingerprint, source.options.allowEmpty]);
  return withHelm(source, (helm) => remember(helm, source.app, memory, { finish, key }));
}
