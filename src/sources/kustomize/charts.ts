import { join, resolve } from 'node:path';
import { statOf } from '../../support/files.ts';
import { isInside } from '../../support/paths.ts';
import { readArchive } from '../helm/archive.ts';
import { type NamedFile, readChartFolder } from '../helm/chart-files.ts';
import { isChartName, pullChart } from '../helm/pull.ts';
import { checkSchemaReferences } from '../helm/values-schema.ts';
import { confine } from '../repository.ts';
import type { Source } from '../source.ts';
import type { Workspace } from '../workspace.ts';
import { stringsAt } from './fields.ts';
import { type ChartUse, type References, refusal } from './references.ts';

export interface PulledChart {
  /** Where Kustomize looks for it. */
  readonly folder: string;
  readonly files: readonly NamedFile[];
}

/** Checks a chart that Kustomize will hand to Helm. One that Kustomize would pull is pulled here, to be checked too. */
export async function prepareChart(
  use: ChartUse,
  references: References,
  source: Source,
  workspace: Workspace,
): Promise<PulledChart[]> {
  const { chart, globals, place } = use;
  const field = (name: string, from = chart): string => {
    const [value = '', other] = stringsAt(from, name);
    if (other !== undefined) throw refusal(`a chart's "${name}" is given twice`, place);
    return value;
  };
  const [name, version, repoURL] = [field('name'), field('version'), field('repo')];

  // Kustomize puts these on Helm's command line as they are.
  if (!isChartName(name)) throw refusal(`${JSON.stringify(name)} is not the name of a chart`, place);
  if (field('releaseName').startsWith('-')) throw refusal('a releaseName cannot start with "-"', place);
  if (field('nameTemplate').includes('{{'))
    throw refusal('a nameTemplate cannot contain "{{", because it could read the environment', place);
  if (field('configHome', globals)) throw refusal('configHome could make Helm run plugins; remove it', place);
  for (const entry of stringsAt(chart, 'valuesFile', 'additionalValuesFiles')) references.checkFile(entry, place);
  for (const entry of stringsAt(chart, 'additionalValuesFiles')) {
    const path = join(place.folder, entry);
    if (path.includes(',')) throw refusal(`Helm would split the path of ${JSON.stringify(entry)} at its comma`, place);
    references.checkFile(path, place);
  }

  const home = resolve(place.folder, field('chartHome', globals) || 'charts');
  const path = join(home, repoURL && version ? `${name}-${version}` : '', name);
  const folder = confine(source.repository, path, `the folder of chart "${name}" in ${place.file}`);
  if (statOf(folder)?.isDirectory() || !repoURL) {
    await checkSchemaReferences(readChartFolder(source.repository, folder), source);
    return [];
  }

  if (references.missing.some((base) => isInside(folder, base) || isInside(base, folder))) {
    throw refusal(
      `a base cannot be checked if it is inside the pulled chart "${name}"; commit the chart to the repository`,
      place,
    );
  }
  const range = version || (field('devel') === 'true' ? '>0.0.0-0' : '');
  const files = await readArchive(await pullChart({ repoURL, name, version: range }, source, workspace));
  await checkSchemaReferences(files, source);
  return [{ folder, files: files.filter((file) => isInside(folder, join(folder, file.name))) }];
}
