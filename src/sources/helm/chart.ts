import { listAt, stringAt, valueAt } from '../../manifest/path.ts';
import type { Value } from '../../manifest/value.ts';
import { parseYaml } from '../../manifest/yaml.ts';
import { UnflapError } from '../../support/errors.ts';
import { shownPath } from '../../support/paths.ts';
import { decodeText } from '../../support/text.ts';
import type { Source } from '../source.ts';
import type { Workspace } from '../workspace.ts';
import { type NamedFile, readChartFolder, unappliedRules } from './chart-files.ts';

export interface Chart {
  readonly name: string;
  /** With its dependencies. A pulled chart is one file, its archive. */
  readonly files: readonly NamedFile[];
  /** A path that Helm can load it from. */
  place(): string;
}

export interface Dependency {
  readonly name: string;
  readonly version: string;
  readonly repository: string;
}

export const PULLED_ARCHIVE = 'chart.tgz';

export async function loadChart(source: Source, workspace: Workspace): Promise<Chart> {
  const reference = source.options.chart;
  if (reference) {
    const { content } = await (await import('./pull.ts')).pullChart(reference, source, workspace);
    const place = (): string => workspace.write(PULLED_ARCHIVE, content);
    return { name: reference.name, files: [{ name: PULLED_ARCHIVE, content }], place };
  }

  const ownFiles = readChartFolder(source.repository, source.directory);
  const metadata = readYamlFile(ownFiles, 'Chart.yaml');
  if (metadata === undefined)
    throw new UnflapError('chart', `there is no Chart.yaml in "${shownPath(source.directory)}"`);
  const name = stringAt(metadata, ['name']) ?? '';
  const dependencies = dependenciesIn(readYamlFile(ownFiles, 'requirements.yaml') ?? metadata);
  if (await areVendored(dependencies, ownFiles)) return { name, files: ownFiles, place: () => source.directory };

  const files = await (await import('./dependencies.ts')).withDependencies(ownFiles, dependencies, source, workspace);
  const place = (): string => {
    // The rules of .helmignore are not meant for the dependencies, so those already applied are left out.
    for (const file of files) {
      workspace.write(`chart/${file.name}`, file.name === '.helmignore' ? unappliedRules(file.content) : file.content);
    }
    return workspace.path('chart');
  };
  return { name, files, place };
}

export function readYamlFile(files: readonly NamedFile[], name: string): Value | undefined {
  const file = files.find((candidate) => candidate.name === name);
  return file && parseYaml(decodeText(file.content, name), { file: name });
}

export function dependenciesIn(document: Value | undefined): Dependency[] {
  return listAt(document, ['dependencies']).map((entry) => {
    const field = (key: string): string => String(valueAt(entry, [key]) ?? '');
    return { name: field('name'), version: field('version'), repository: field('repository') };
  });
}

/** The names of the charts that lie unpacked in `charts/`. */
export function unpackedSubcharts(files: readonly NamedFile[]): (string | undefined)[] {
  return files
    .filter(({ name }) => /^charts\/[^/_.][^/]*\/Chart\.yaml$/.test(name))
    .map((file) => stringAt(readYamlFile([file], file.name), ['name']));
}

export function isPackedSubchart({ name }: NamedFile): boolean {
  return /^charts\/[^/_.][^/]*\.tgz$/.test(name);
}

/**
 * As in Helm, each dependency needs a chart of its name in `charts/`. Files are opened only if their names do not tell.
 */
async function areVendored(dependencies: readonly Dependency[], files: readonly NamedFile[]): Promise<boolean> {
  const names = new Set(
    files.map(({ name }) => /^charts\/([^/]+?)(?:\/Chart\.yaml|-v?\d+\.[^/]*\.tgz)$/.exec(name)?.[1]),
  );
  const areAllThere = (): boolean => dependencies.every(({ name, repository }) => !repository || names.has(name));
  if (areAllThere()) return true;
  for (const name of unpackedSubcharts(files)) names.add(name);
  for (const archive of files.filter(isPackedSubchart)) {
    const { readArchive } = await import('./archive.ts');
    names.add(stringAt(readYamlFile(await readArchive(archive), 'Chart.yaml'), ['name']));
  }
  return areAllThere();
}
