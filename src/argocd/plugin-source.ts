import { EACH, listAt, type Path, select, stringAt, valueAt } from '../manifest/path.ts';
import type { Fields, Value } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import { UnflapError } from '../support/errors.ts';
import { isGlob } from '../support/glob.ts';
import { hasScheme } from '../support/url.ts';
import { blocksOf, chartOf, isNative, isSameCheckout, textOf } from './application.ts';
import { readParameters } from './parameters.ts';
import { IN_CHART } from './source-options.ts';
import { refPrefixOf } from './variables.ts';

/** A value file or a file parameter, and its place in the `helm` block. */
interface HelmFile {
  readonly path: Path;
  readonly name: string;
}

function filesAndUrls(helm: Value | undefined): HelmFile[] {
  return [...select(helm ?? {}, ['valueFiles', EACH]), ...select(helm ?? {}, ['fileParameters', EACH, 'path'])].flatMap(
    ({ path, value }) => (typeof value === 'string' ? [{ path, name: value }] : []),
  );
}

export function helmFiles(helm: Value | undefined): HelmFile[] {
  return filesAndUrls(helm).filter(({ name }) => !hasScheme(name));
}

export function helmUrls(helm: Value | undefined): string[] {
  return filesAndUrls(helm)
    .map(({ name }) => name)
    .filter(hasScheme);
}

function refSourceOf({ name }: HelmFile, sources: readonly Fields[]): Fields | undefined {
  return sources.find(({ ref }) => ref && name.startsWith(`$${ref}/`));
}

/** The sources whose files a chart reads, as in `$values/prod.yaml`. */
export function refSourcesOf(source: Fields, sources: readonly Fields[]): Fields[] {
  const refSources = helmFiles(source.helm).map((file) => refSourceOf(file, sources));
  return [...new Set(refSources)].filter((refSource) => refSource !== undefined);
}

/** The source whose repository Argo CD must send to the plugin: a plugin gets only one. */
export function sentSourceOf(source: Fields, sources: readonly Fields[]): Fields {
  const refSources = refSourcesOf(source, sources);
  const sent = (chartOf(source) && refSources[0]) || source;
  const inOtherCheckout = refSources.find((refSource) => !isSameCheckout(refSource, sent));
  if (!inOtherCheckout) return sent;
  throw new UnflapError(
    'migration',
    `$${inOtherCheckout.ref} is in a second repository or revision, and Argo CD sends a plugin only one; ` +
      'put the value files in one repository and revision (that of the chart, if it is in Git), or serve them by URL',
  );
}

/** The files in a `helm` block whose path changes on the plugin, each with its new path. */
export function renamedFiles(source: Fields, sources: readonly Fields[], isPulled: boolean): HelmFile[] {
  return helmFiles(source.helm).flatMap((file) => {
    if (refSourceOf(file, sources)) return [{ ...file, name: file.name.slice(file.name.indexOf('/')) }];
    const name = withoutStrayRef(file.name, sources);
    if (!isPulled) return name === file.name ? [] : [{ ...file, name }];
    if (!isGlob(name)) return [{ ...file, name: IN_CHART + name }];
    throw new UnflapError(
      'migration',
      `"${file.name}" is a pattern for files inside a pulled chart; list them by name`,
    );
  });
}

/** With no other source, Argo CD takes the `$values` of `$values/prod.yaml` for a variable, which is empty. */
function withoutStrayRef(name: string, sources: readonly Fields[]): string {
  const prefix = refPrefixOf(name);
  if (!prefix) return name;
  if (sources.length === 1) return name.replace(/^\$(?:\d|\w+)/, '');
  throw new UnflapError(
    'migration',
    `"${name}" is in no source; add "ref: ${prefix.slice(1)}" to the source that has the file`,
  );
}

function nativeParameters(source: Fields, sources: readonly Fields[], isPulled: boolean): Value[] {
  const copy = structuredClone(source);
  for (const { path, name } of renamedFiles(source, sources, isPulled)) {
    Object.assign(valueAt(copy.helm, path.slice(0, -1)) ?? {}, { [String(path.at(-1))]: name });
  }
  return blocksOf(source).map((name) => ({ name, string: toJson(copy[name]) }));
}

function migratedParameters(source: Fields, isPulled: boolean): readonly Value[] {
  const [block] = blocksOf(source);
  if (block) throw new UnflapError('parameter', `Argo CD refuses a source that has both plugin and ${block}`);
  const parameters = listAt(source, ['plugin', 'parameters']);
  if (!isPulled) return parameters;
  // Its files are named from inside the chart, just as a native source's are.
  const helm = readParameters(parameters).options.helm as Fields | undefined;
  const inBlock = ['helm', 'values-files', 'helm-parameters'];
  return [
    ...nativeParameters({ ...source, helm: helm ?? null }, [], true),
    ...parameters.filter((parameter) => !inBlock.includes(stringAt(parameter, ['name']) ?? '')),
  ];
}

/** A source as the sidecar sees it. */
export interface PluginSource {
  readonly repoURL: string;
  readonly targetRevision: string;
  readonly path: string;
  readonly parameters: Value[];
}

/** With `isPulled`, a chart that Argo CD would pull becomes the `chart` parameter. */
export function pluginSource(source: Fields, sources: readonly Fields[], isPulled: boolean): PluginSource {
  const sent = sentSourceOf(source, sources);
  const chart = isPulled ? chartOf(source) : undefined;
  return {
    repoURL: textOf(sent, 'repoURL'),
    targetRevision: textOf(sent, 'targetRevision'),
    path: chart ? '.' : textOf(source, 'path'),
    parameters: [
      ...(chart ? [{ name: 'chart', map: chart }] : []),
      ...(isNative(source) ? nativeParameters(source, sources, isPulled) : migratedParameters(source, isPulled)),
    ],
  };
}
