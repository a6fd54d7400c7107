import { posix } from 'node:path';
import { groupKindOf } from '../manifest/identity.ts';
import { listAt, type Path, stringAt, valueAt } from '../manifest/path.ts';
import { type Fields, isFields, type KubeObject, type Value } from '../manifest/value.ts';
import { UnflapError } from '../support/errors.ts';
import { normalizeRepoUrl } from './repo-url.ts';

export const PLUGIN = 'unflap';
export const OWN_CLUSTER = 'https://kubernetes.default.svc';
export const blockNames = ['helm', 'kustomize', 'directory'] as const;
export type BlockName = (typeof blockNames)[number];

export function isApplication(object: KubeObject): boolean {
  return groupKindOf(object) === 'Application.argoproj.io';
}

export function isApplicationSet(object: KubeObject): boolean {
  return groupKindOf(object) === 'ApplicationSet.argoproj.io';
}

/** Where a spec keeps the sources that Argo CD renders. */
export function sourcesPath(spec: Value | undefined): Path {
  if (valueAt(spec, ['sourceHydrator'])) return ['sourceHydrator', 'drySource'];
  return listAt(spec, ['sources']).length > 0 ? ['sources'] : ['source'];
}

export function sourcesOf(spec: Value | undefined): Fields[] {
  const sources = [valueAt(spec, sourcesPath(spec)) ?? []].flat();
  if (!sources.every(isFields)) throw new UnflapError('invalid-manifest', 'a source is not a map');
  return sources;
}

/** The destination's URL or name. Argo CD's own cluster goes by both, and is given by its URL. */
export function clusterOf(spec: Value | undefined): string | undefined {
  const destination = stringAt(spec, ['destination', 'server']) || stringAt(spec, ['destination', 'name']);
  return destination && clusterKey(destination);
}

export function clusterKey(urlOrName: string): string {
  const key = urlOrName.replace(/\/$/, '');
  return /^(?:in-cluster|https:\/\/kubernetes\.default\.svc(?:\.cluster\.local)?(?::443)?)$/.test(key)
    ? OWN_CLUSTER
    : key;
}

/** A field that Argo CD takes for empty when it is absent. */
export function textOf(source: Fields, field: string): string {
  return stringAt(source, [field]) ?? '';
}

/** Among several sources, one with neither path nor chart only provides value files. */
export function isRendered(source: Fields, spec: Value | undefined): boolean {
  return sourcesPath(spec)[0] !== 'sources' || Boolean(source.path || source.chart);
}

export function isNative(source: Fields): boolean {
  return !source.plugin;
}

export function isMigrated(source: Fields): boolean {
  return stringAt(source, ['plugin', 'name']) === PLUGIN;
}

export function blocksOf(source: Fields): BlockName[] {
  return blockNames.filter((name) => source[name] != null);
}

export function isSameCheckout(left: Fields, right: Fields): boolean {
  const checkoutOf = (source: Fields): string =>
    `${normalizeRepoUrl(textOf(source, 'repoURL'))} ${source.targetRevision || 'HEAD'}`;
  return checkoutOf(left) === checkoutOf(right);
}

/** What a source that is not in Git pulls, as the `chart` parameter names it. */
export function chartOf(source: Fields): { repoURL: string; name: string; version: string } | undefined {
  const [repoURL, version] = [textOf(source, 'repoURL'), textOf(source, 'targetRevision')];
  if (!repoURL.startsWith('oci://'))
    return source.chart ? { repoURL, name: textOf(source, 'chart'), version } : undefined;
  // Such a URL names the artifact itself, and Argo CD ignores `chart` beside it.
  return holdsFolders(source) ? undefined : { repoURL: posix.dirname(repoURL), name: posix.basename(repoURL), version };
}

/** Whether an OCI artifact holds plain files instead of a chart, judging by the source's path and options. */
function holdsFolders(source: Fields): boolean {
  const parameters = listAt(source, ['plugin', 'parameters']).map((parameter) => stringAt(parameter, ['name']) ?? '');
  const hasOtherOptions = [...blocksOf(source), ...parameters].some((name) => /^(?:kustomize|directory)/.test(name));
  return hasOtherOptions || !/^\.?\/?$/.test(textOf(source, 'path'));
}
