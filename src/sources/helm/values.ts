import { join, relative } from 'node:path';
import { argoCdHas } from '../../argocd/releases.ts';
import { IN_CHART } from '../../argocd/source-options.ts';
import { refPrefixOf, substitute } from '../../argocd/variables.ts';
import { toYaml } from '../../manifest/write.ts';
import { UnflapError } from '../../support/errors.ts';
import { readBytes, readStandardInput, readText, STANDARD_INPUT, statOf } from '../../support/files.ts';
import { isGlob } from '../../support/glob.ts';
import { shownPath } from '../../support/paths.ts';
import { decodeText } from '../../support/text.ts';
import { hasScheme, shownUrl } from '../../support/url.ts';
import { matchGlob } from '../glob-files.ts';
import { loadRemotes } from '../remotes.ts';
import { locate, namedDirectory, resolveInRepository } from '../repository.ts';
import type { Source } from '../source.ts';
import { checkScheme } from '../switches.ts';
import type { Workspace } from '../workspace.ts';
import type { Chart } from './chart.ts';
import type { NamedFile } from './chart-files.ts';

interface Context {
  readonly source: Source;
  readonly chart: Chart;
  readonly workspace: Workspace;
}

/** Standard input can be read only once, and a source may be rendered again. */
let piped: string | undefined;

/** The values, lowest precedence first. They are read here, so that Helm gets exactly what was checked. */
export async function readValues(context: Context): Promise<NamedFile[]> {
  const { helm = {}, values, commandLine } = context.source.options;
  const files: NamedFile[] = [];
  for (const entry of expandGlobs(helm.valueFiles ?? [], context.source)) {
    const file = await readEntry(entry, 'value file', context);
    if (file) files.push({ ...file, content: Buffer.from(decodeText(file.content, file.name)) });
    else if (!helm.ignoreMissingValueFiles) throw missing('value file', entry);
  }
  const add = (name: string, text: string | undefined): void => {
    if (text) files.push({ name, content: Buffer.from(text) });
  };
  add('the values of parameter "helm"', helm.valuesObject ? toYaml(helm.valuesObject) : helm.values);
  add('parameter "values"', values);
  for (const path of commandLine?.values ?? []) {
    if (hasScheme(path)) files.push(await downloadFile(path, 'value file', context));
    else if (path === '-') {
      piped ??= readStandardInput();
      add(STANDARD_INPUT, piped);
    } else add(path, readText(path));
  }
  return files;
}

/** The files of `fileParameters`, each named by the value that it sets. */
export async function readFileParameters(context: Context): Promise<NamedFile[]> {
  const files: NamedFile[] = [];
  for (const { name, path } of context.source.options.helm?.fileParameters ?? []) {
    const entry = expand(path, context.source);
    const file = await readEntry(entry, 'file parameter', context);
    if (!file) throw missing('file parameter', entry);
    files.push({ name, content: file.content });
  }
  return files;
}

function missing(what: string, entry: string): UnflapError {
  const asGlob = argoCdHas('valueFileGlobs') ? 'matches no file' : 'does not exist; globs need Argo CD 3.4';
  const problem = isGlob(entry) ? asGlob : 'does not exist';
  return new UnflapError('io', `${what} ${JSON.stringify(entry)} ${problem}`);
}

function expand(entry: string, { app, options }: Source): string {
  if (options.chart && entry.startsWith(IN_CHART)) return IN_CHART + substitute(entry.slice(IN_CHART.length), app);
  if (refPrefixOf(entry)) {
    const remedy = 'name the file by its path in this repository, and an upstream chart with the "chart" parameter';
    throw new UnflapError(
      'parameter',
      `"${entry}" is in another source, which Argo CD does not send to a plugin; ${remedy}`,
    );
  }
  return substitute(entry, app);
}

/** Each file counts once, and one that is listed by name keeps that place. A glob without a match is left as it is. */
function expandGlobs(valueFiles: readonly string[], source: Source): string[] {
  const entries = valueFiles.map((entry) => expand(entry, source));
  if (!argoCdHas('valueFileGlobs')) return entries;
  const isLocal = (entry: string): boolean => !hasScheme(entry) && !entry.startsWith(IN_CHART);
  const keyOf = (entry: string): string => (isLocal(entry) ? locate(source, entry) : entry);
  const listed = new Set(entries.map(keyOf));
  const expanded = entries.flatMap((entry) => {
    if (!isLocal(entry) || !isGlob(entry)) return [entry];
    const found = matchGlob(source.repository, locate(source, entry), `value file ${JSON.stringify(entry)}`);
    const matches = found.filter((path) => statOf(path)?.isFile());
    if (matches.length === 0) return [entry];
    return matches.filter((path) => !listed.has(path)).map((path) => `./${relative(namedDirectory(source), path)}`);
  });
  return [...new Map(expanded.map((entry) => [keyOf(entry), entry])).values()];
}

async function readEntry(entry: string, what: string, context: Context): Promise<NamedFile | undefined> {
  const { source, chart } = context;
  if (hasScheme(entry)) {
    checkScheme(entry, what);
    return downloadFile(entry, what, context);
  }
  if (source.options.chart && entry.startsWith(IN_CHART)) {
    const { readArchive } = await import('./archive.ts');
    const files = (await Promise.all(chart.files.map((archive) => readArchive(archive)))).flat();
    return files.find(({ name }) => name === join('.', entry.slice(IN_CHART.length)));
  }
  const path = resolveInRepository(source, entry, what);
  return statOf(path) && { name: shownPath(path), content: readBytes(path) };
}

async function downloadFile(url: string, what: string, { source, workspace }: Context): Promise<NamedFile> {
  const { download } = await import('../download.ts');
  return {
    name: shownUrl(url),
    content: await download(url, what, await loadRemotes(source.app.project), workspace.signal),
  };
}
