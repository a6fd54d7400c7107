import { resolve } from 'node:path';
import { stringAt } from '../../manifest/path.ts';
import { UnflapError } from '../../support/errors.ts';
import { loadRemotes } from '../remotes.ts';
import { confine } from '../repository.ts';
import type { Source } from '../source.ts';
import type { Workspace } from '../workspace.ts';
import { type Dependency, dependenciesIn, isPackedSubchart, readYamlFile, unpackedSubcharts } from './chart.ts';
import { type NamedFile, readChartFolder } from './chart-files.ts';
import { pullChart } from './pull.ts';

/** The chart's files as after `helm dependency build`, but using the chart cache and reading only the repository. */
export async function withDependencies(
  files: readonly NamedFile[],
  dependencies: readonly Dependency[],
  source: Source,
  workspace: Workspace,
): Promise<NamedFile[]> {
  const unpacked = unpackedSubcharts(files);
  const locked = await lockVersions(dependencies, files);
  const wanted = locked.filter(({ name, repository }) => repository && !unpacked.includes(name));
  const result = files.filter((file) => !isPackedSubchart(file));
  // One by one, since Helm can take gigabytes to read an index. A chart under several aliases is needed once.
  for (const dependency of new Map(wanted.map((one) => [JSON.stringify(one), one])).values()) {
    if (!dependency.repository.startsWith('file://')) result.push(await pull(dependency, source, workspace));
    else for (const file of await readLocal(dependency, source)) result.push(file);
  }
  return result;
}

async function lockVersions(
  dependencies: readonly Dependency[],
  files: readonly NamedFile[],
): Promise<readonly Dependency[]> {
  const file = files.find(({ name }) => name === 'Chart.lock' || name === 'requirements.lock')?.name;
  if (!file) return dependencies;
  const entries = dependenciesIn(readYamlFile(files, file));
  return Promise.all(
    dependencies.map(async (dependency, index) => {
      const entry = entries[index];
      if (entry?.name === dependency.name && (await satisfies(entry.version, dependency.version))) {
        return { ...dependency, version: entry.version };
      }
      const reason = `is out of sync with the dependency "${dependency.name}"; run "helm dependency update"`;
      throw new UnflapError('chart', reason, { file });
    }),
  );
}

async function readLocal({ name, version, repository }: Dependency, source: Source): Promise<NamedFile[]> {
  const path = resolve(source.directory, repository.slice('file://'.length));
  const what = `the dependency "${name}" at ${repository}`;
  const files = readChartFolder(source.repository, confine(source.repository, path, what));
  const actual = stringAt(readYamlFile(files, 'Chart.yaml'), ['version']) ?? '';
  if (!(await satisfies(actual, version))) throw new UnflapError('chart', `${what} is not at version ${version}`);
  const folder = `${name}-${actual}`.replace(/^\.|[^\w.+-]/g, '-');
  return files.map((file) => ({ ...file, name: `charts/${folder}/${file.name}` }));
}

async function pull(
  { name, version, repository }: Dependency,
  source: Source,
  workspace: Workspace,
): Promise<NamedFile> {
  const alias = /^(?:@|alias:)(.*)/.exec(repository)?.[1];
  const repoURL =
    alias === undefined
      ? repository
      : ((await loadRemotes(source.app.project)).urlOf(alias) ?? (await source.helm?.urlOf(alias)));
  if (!repoURL) {
    const reason = `no credential of project "${source.app.project}" in UNFLAP_REMOTES_FILE has that name`;
    throw new UnflapError('chart', `the dependency "${name}" is from the repository "${repository}", but ${reason}`);
  }
  const archive = await pullChart({ repoURL, name, version }, source, workspace);
  return { ...archive, name: `charts/${archive.name}` };
}

/** Helm's ranges are a superset of npm's. One that only Helm understands is taken as met. */
async function satisfies(version: string, range: string): Promise<boolean> {
  if (version === range) return true;
  const semver = await import('semver');
  const options = { loose: true, includePrerelease: true };
  const parsed = range.includes('!=') ? null : semver.validRange(range.replaceAll(',', ' '), options);
  return parsed === null || !semver.valid(version, options) || semver.satisfies(version, parsed, options);
}
