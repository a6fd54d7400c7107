import type { Manifest } from '../../manifest/value.ts';
import type { HelmRender } from '../../sources/helm/prepare.ts';
import { UnflapError } from '../../support/errors.ts';

/** What is in `crds/` is no template, and often most of the output. */
export const WITHOUT_CRDS = '--include-crds=false';

const STARTS_WITH_CRDS = /^---\n# Source: [^/\n]+\/(?:charts\/[^/\n]+\/)*crds\//;
const FIRST_TEMPLATE = /\n---\n# Source: [^/\n]+\/(?:charts\/[^/\n]+\/)*templates\//;

export function splitOffCrds(output: string): { crds: string; templated: string } {
  const start = STARTS_WITH_CRDS.test(output) ? output.search(FIRST_TEMPLATE) + 1 : 0;
  return { crds: output.slice(0, start), templated: output.slice(start) };
}

export function documentsOf(output: string): string[] {
  return `\n${output}`.split('\n---\n').map((document) => `---\n${document}\n`);
}

/** For a part of a render, which may be empty. */
export function readAny(helm: HelmRender, output: string): Manifest[] {
  try {
    return helm.read(output);
  } catch (error) {
    if (error instanceof UnflapError && error.code === 'empty-output') return [];
    throw error;
  }
}
