import { posix } from 'node:path';
import { isApplicationSet, isMigrated, isNative, isRendered, sourcesOf } from '../argocd/application.ts';
import { readParameters } from '../argocd/parameters.ts';
import { pluginSource, sentSourceOf } from '../argocd/plugin-source.ts';
import { IN_CHART } from '../argocd/source-options.ts';
import { type Fields, isFields, type KubeObject, type Value } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import { hasScheme } from '../support/url.ts';
import { PLACEHOLDER } from './placeholders.ts';
import { sitesOf } from './site.ts';

/** The object with each source replaced by its render inputs. A correct rewrite leaves this unchanged. */
export function meaningOf(object: KubeObject): Value {
  const copy = isApplicationSet(object) ? filled(object) : structuredClone(object);
  for (const { spec } of sitesOf(copy as KubeObject)) {
    const sources = sourcesOf(spec);
    const rendered = sources.filter((source) => isRendered(source, spec));
    spec.sources = rendered.map((source) =>
      isNative(source) || isMigrated(source) ? inputsOf(source, sources) : source,
    );
    spec.source = null;
  }
  return copy;
}

/** Gives each placeholder a value of its own that any field accepts. */
function filled(value: Value): Value {
  const fill = (text: string): string => text.replace(PLACEHOLDER, (placeholder) => Buffer.from(placeholder).join(''));
  if (typeof value === 'string') return fill(value);
  if (Array.isArray(value)) return value.map(filled);
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [fill(key), filled(child)]));
}

function inputsOf(source: Fields, sources: readonly Fields[]): Value {
  const { parameters, path, ...checkout } = pluginSource(source, sources, sentSourceOf(source, sources) !== source);
  const { helm, values, allowEmpty: _, ...options } = readParameters(parameters).options;
  const fromRoot = (file: string): string =>
    file.startsWith('/') || file.startsWith(IN_CHART) || hasScheme(file) ? file : posix.join('/', path, '/') + file;
  const inputs = {
    ...options,
    ...checkout,
    targetRevision: checkout.targetRevision || 'HEAD',
    path: options.chart ? '' : path,
    helm: helm && {
      ...helm,
      values: [helm.values, values].filter(Boolean),
      valueFiles: helm.valueFiles?.map(fromRoot),
      fileParameters: helm.fileParameters?.map((file) => ({ ...file, path: fromRoot(file.path) })),
      parameters: helm.parameters?.map((parameter) => ({ ...parameter, forceString: parameter.forceString === true })),
    },
  };
  return JSON.parse(toJson(inputs));
}
