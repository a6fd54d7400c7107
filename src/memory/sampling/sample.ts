import { UnflapError } from '../../errors.ts';
import type { Manifest } from '../../manifest/value.ts';
import type { HelmRender } from '../../sources/helm/prepare.ts';
import { findSpots, type Spot } from '../compare/spots.ts';
import { atAnotherTime, withChanceForbidden } from './hazards.ts';
import { type Survey, TEMPLATE_FILE } from './survey.ts';

/** A render, and where it differs from a second one. */
export interface Comparison {
  readonly manifests: readonly Manifest[];
  readonly spots: readonly Spot[];
  /** The folder that it was rendered from, if that is a copy of the chart. */
  readonly chart?: string;
  /** The text of the documents without spots, which a further render need not parse. */
  readonly steadyDocuments: ReadonlySet<string>;
}

export interface Sample extends Comparison {
  /** The same comparison, with the second render first. */
  readonly mirror: Comparison;
  /** True when every render would be this one. */
  readonly isConstant: boolean;
  /** The objects from `crds/`, which come before the manifests. Parsing them can wait until Helm is busy. */
  readCrds(): Manifest[];
}

/** What is in `crds/` is no template, and often most of the output. */
export const WITHOUT_CRDS = '--include-crds=false';

const STARTS_WITH_CRDS = /^---\n# Source: [^/\n]+\/(?:charts\/[^/\n]+\/)*crds\//;
const FIRST_TEMPLATE = /\n---\n# Source: [^/\n]+\/(?:charts\/[^/\n]+\/)*templates\//;

export async function takeSample(helm: HelmRender, survey: Survey): Promise<Sample> {
  const { hazards, valueHazards } = survey;

  async function renderAgain(chart?: string): Promise<{ chart?: string; output: string; manifests: Manifest[] }> {
    const output = await helm.template({ chart, args: [WITHOUT_CRDS] });
    return { chart, output, manifests: readAny(helm, output) };
  }

  function renderCopy(folder: string, edit: (text: string) => string): ReturnType<typeof renderAgain> {
    for (const { name, content } of survey.files) {
      const edited = TEMPLATE_FILE.test(name) ? Buffer.from(edit(content.toString('latin1')), 'latin1') : content;
      if (name !== '.helmignore') helm.workspace.write(`${folder}/${name}`, edited);
    }
    return renderAgain(helm.workspace.path(folder));
  }

  /** No number of equal renders rules out chance. One that would have failed on meeting it does. */
  async function meetsChance(): Promise<boolean> {
    if (valueHazards.chance || valueHazards.clock) return true;
    return hazards.chance && !(await renderCopy('probe', withChanceForbidden).catch(() => false));
  }

  const [output, twin] = await Promise.all([
    helm.template(),
    // A chart can refuse another time, such as one after a licence has ended.
    hazards.clock ? renderCopy('later', atAnotherTime).catch(() => renderAgain()) : renderAgain(),
  ]);
  const start = STARTS_WITH_CRDS.test(output) ? output.search(FIRST_TEMPLATE) + 1 : 0;
  const templated = output.slice(start);
  const manifests = start > 0 ? readAny(helm, templated) : helm.read(output);
  const spots = findSpots(manifests, twin.manifests);
  const trimmed = (text: string): string[] => documentsOf(text).map((document) => document.trimEnd());
  const own = new Set(trimmed(templated));
  const steadyDocuments = new Set(trimmed(twin.output).filter((document) => own.has(document)));
  return {
    manifests,
    spots,
    steadyDocuments,
    mirror: { ...twin, spots: findSpots(twin.manifests, manifests), steadyDocuments },
    readCrds: () => (manifests.length > 0 ? readAny(helm, output.slice(0, start)) : helm.read(output)),
    isConstant: spots.length === 0 && !(await meetsChance()),
  };
}

export function documentsOf(output: string): string[] {
  return `\n${output}`.split('\n---\n').map((document) => `---\n${document}\n`);
}

/** For a render that is only compared with, and so may be empty. */
export function readAny(helm: HelmRender, output: string): Manifest[] {
  try {
    return helm.read(output);
  } catch (error) {
    if (error instanceof UnflapError && error.code === 'empty-output') return [];
    throw error;
  }
}
