import { isPackedSubchart, PULLED_ARCHIVE } from '../sources/helm/chart.ts';
import type { NamedFile } from '../sources/helm/chart-files.ts';
import type { HelmRender } from '../sources/helm/prepare.ts';
import { digest } from './digest.ts';
import { type Hazards, hazardsOf, type Template, withChanceForbidden } from './hazards.ts';

/** What the chart's files tell before Helm has run. */
export interface Survey {
  readonly hazards: Hazards;
  /** Stands for the Application's own inputs. While it stays the same, no value is generated again. */
  ownInputs(): string;
  /** Whether, with these values, a call really runs that two renders can agree on by chance. It may run Helm. */
  leavesToChance(): Promise<boolean>;
}

const MOST_NESTED_ARCHIVES = 16;
const STRUCTURE = /^(?:(?:Chart|requirements|values)\.yaml$|(?:templates|crds|charts)\/)/;
const CRDS_AND_READMES = /^(?:charts\/[^/]+\/)*(?:crds\/|(?:README|CHANGELOG)[^/]*$)/;

export async function surveyChart(helm: HelmRender): Promise<Survey> {
  const { files: packed, values, options } = helm.inputs();
  const files = await unpack([...packed].map(([name, content]) => ({ name, content })));
  const settings = [...values, ...options].map((content) => ({ name: '', content: Buffer.from(content) }));
  const [templates, valueTemplates] = [templatesIn(files), templatesIn(settings)];
  const hazards = hazardsOf([...templates, ...valueTemplates]);
  return {
    hazards,
    ownInputs: () =>
      digest([...ownFiles(files, templates), ...settings].flatMap(({ name, content }) => [name, content])),
    leavesToChance: async () =>
      hazards.chance && (hazardsOf(valueTemplates).chance || !(await rendersWithoutChance(helm, files))),
  };
}

/** Through `tpl`, any file or value can be one. */
function templatesIn(files: readonly NamedFile[]): Template[] {
  return files
    .filter(({ name, content }) => !CRDS_AND_READMES.test(name) && content.includes('{{'))
    .map(({ name, content }) => ({ name, text: content.toString('latin1') }));
}

/** A chart's folder also holds documents and other Applications' value files. An edit to those rotates nothing. */
function ownFiles(files: readonly NamedFile[], templates: readonly Template[]): NamedFile[] {
  const own = templates.filter(({ name }) => name.startsWith('templates/'));
  const mentioned = new Set(own.flatMap(({ text }) => text.match(/(?<=")[\w.-]+(?=["/])/g) ?? []));
  return files
    .filter(({ name }) => STRUCTURE.test(name) || mentioned.has(name.replace(/\/.*/s, '')))
    .sort((left, right) => (left.name < right.name ? -1 : 1));
}

async function rendersWithoutChance(helm: HelmRender, files: readonly NamedFile[]): Promise<boolean> {
  for (const { name, content } of files) {
    if (name === '.helmignore' || CRDS_AND_READMES.test(name)) continue;
    helm.workspace.write(`probe/${name}`, Buffer.from(withChanceForbidden(content.toString('latin1')), 'latin1'));
  }
  return helm.template({ chart: helm.workspace.path('probe') }).then(
    () => true,
    () => false,
  );
}

/** Each archive becomes a folder, since packing a chart again changes the archive's bytes but not its files. */
async function unpack(files: readonly NamedFile[], depth = 0): Promise<NamedFile[]> {
  const groups: NamedFile[][] = [];
  for (const file of files) {
    const isPulled = files.length === 1 && file.name === PULLED_ARCHIVE;
    const isArchive = isPulled || isPackedSubchart({ ...file, name: file.name.replace(/^.*\/(?=charts\/)/s, '') });
    if (isArchive && depth < MOST_NESTED_ARCHIVES) {
      const { readArchive } = await import('../sources/helm/archive.ts');
      const entries = (await readArchive(file)).filter(
        ({ name, content }) => content.length > 0 && !/^\.?\.?\//.test(name),
      );
      const folder = isPulled ? '' : `${file.name}-unpacked/`;
      groups.push((await unpack(entries, depth + 1)).map(({ name, content }) => ({ name: folder + name, content })));
    } else groups.push([file]);
  }
  return groups.flat();
}
