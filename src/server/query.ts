import { splitNames } from '../config/switches.ts';
import type { PipelineOptions } from '../pipeline/options.ts';
import { UnflapError } from '../support/errors.ts';
import { unknownName } from '../support/suggest.ts';

/** What a request may set. None of it names a path or reaches a renderer. */
export const SWITCH_OPTIONS = ['enable', 'disable'] as const;
export const UPLOAD_OPTIONS = [...SWITCH_OPTIONS, 'namespace', 'kube-version', 'api-versions', 'allow-empty'] as const;
export type QueryOption = (typeof UPLOAD_OPTIONS)[number];

/** Lays a request's query over the options that the server was started with. */
export function applyQuery(defaults: PipelineOptions, url: string, allowed: readonly string[]): PipelineOptions {
  const query = new URL(url, 'http://localhost').searchParams;
  const unknown = [...query.keys()].find((name) => !allowed.includes(name));
  if (unknown !== undefined) throw new UnflapError('usage', unknownName('option', unknown, allowed));

  const list = (name: QueryOption): string[] => query.getAll(name).flatMap(splitNames);
  const enable = list('enable');
  return {
    ...defaults,
    diagnoses: true,
    enable: [...(defaults.enable ?? []), ...enable],
    disable: [...(defaults.disable ?? []).filter((name) => !enable.includes(name)), ...list('disable')],
    namespace: list('namespace').at(-1) ?? defaults.namespace,
    kubeVersion: list('kube-version').at(-1) ?? defaults.kubeVersion,
    apiVersions: query.has('api-versions') ? list('api-versions') : defaults.apiVersions,
    allowEmpty: query.has('allow-empty') ? query.get('allow-empty') === 'true' : defaults.allowEmpty,
  };
}
