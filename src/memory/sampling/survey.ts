import { isPackedSubchart, PULLED_ARCHIVE } from '../../sources/helm/chart.ts';
import type { NamedFile } from '../../sources/helm/chart-files.ts';
import type { HelmInputs } from '../../sources/helm/prepare.ts';
import { digest } from '../../support/digest.ts';
import { type Hazards, hazardsOf } from './hazards.ts';
import type { Template } from './templates.ts';

/** What a chart's files and values tell before Helm has run. */
export interface Survey {
  /** With every archive unpacked. */
  readonly files: readonly NamedFile[];
  readonly mayVary: boolean;
  readonly hazards: Hazards;
  /** Those in values and other files, which a chart can run with `tpl`. */
  readonly valueHazards: Hazards;
  /**
   * Stands for the Application's own inputs. While it stays the same, no value is generated again. So how it is
   * worked out is part of the stored format.
   */
  ownInputs(): string;
}

export const TEMPLATE_FILE = /^(?:charts\/[^/]+\/)*templates\//;
const STRUCTURE = /^(?:(?:Chart|requirements|values)\.yaml$|(?:templates|crds|charts)\/)/;
const CRDS_AND_READMES = /^(?:charts\/[^/]+\/)*(?:crds\/|(?:README|CHANGELOG)[^/]*$)/;
const MOST_NESTED_ARCHIVES = 16;

export async function surveyChart({ files: packed, values, options }: HelmInputs): Promise<Survey> {
  const files = await unpack([...packed].map(([name, content]) => ({ name, content })));
  const settings = [...values, ...options].map((content) => ({ name: '', content: Buffer.from(content) }));
  const templates = [...files, ...settings]
    .filter(({ name, content }) => !CRDS_AND_READMES.test(name) && content.includes('{{'))
    .map(({ name, content }) => ({ name, text: content.toString('latin1') }));
  const hazards = hazardsOf(templates);
  return {
    files,
    mayVary: hazards.random || hazards.clock || hazards.chance,
    hazards,
    valueHazards: hazardsOf(templates.filter(({ name }) => !TEMPLATE_FILE.test(name))),
    ownInputs: () =>
      digest([...ownFiles(files, templates), ...settings].flatMap(({ name, content }) => [name, content])),
  };
}

/** A chart's folder also holds documents and other Applications' value files. An edit to those rotates nothing. */
function ownFiles(files: readonly NamedFile[], templates: readonly Template[]): NamedFile[] {
  const own = templates.filter(({ name }) => name.startsWith('templates/'));
  const mentioned = new Set(own.flatMap(({ text }) => text.match(/(?<=")[\w.-]+(?=["/])/g) ?? []));
  return files
    .filter(({ name }) => STRUCTURE.test(name) || mentioned.has(name.replace(/\/.*/s, '')))
    .sort((left, right) => (left.name < right.name ? -1 : 1));
}

/** Each archive becomes a folder, since packing a chart again changes the archive's bytes but not its files. */
async function unpack(files: readonly NamedFile[], depth = 0): Promise<NamedFile[]> {
  const groups: NamedFile[][] = [];
  for (const file of files) {
    const isPulled = files.length === 1 && file.name === PULLED_ARCHIVE;
    const isArchive = isPulled || isPackedSubchart({ ...file, name: file.name.replace(/^.*\/(?=charts\/)/s, '') });
    if (isArchive && depth < MOST_NESTED_ARCHIVES) {
      const { readArchive } = await import('../../sources/helm/archive.ts');
      const entries = (await readArchive(file)).filter(
        ({ name, content }) => content.length > 0 && !/^\.?\.?\//.test(name),
      );
      const folder = isPulled ? '' : `${file.name}-unpacked/`;
      groups.push((await unpack(entries, depth + 1)).map(({ name, content }) => ({ name: folder + name, content })));
    } else groups.push([file]);
  }
  return groups.flat();
}
