import { randomUUID } from 'node:crypto';
import type { Manifest } from '../../manifest/value.ts';
import type { HelmRender } from '../../sources/helm/prepare.ts';
import { digest } from '../../support/digest.ts';
import { fieldFinder, formatField, type Spot } from '../compare/spots.ts';
import { BCRYPT, readable } from '../compare/text.ts';
import { atAnotherTime, withChanceForbidden, withoutSalt } from './hazards.ts';
import { readAny, WITHOUT_CRDS } from './output.ts';
import { type Survey, TEMPLATE_FILE } from './survey.ts';

/** A render that is only compared with, and never served. */
interface Probe {
  /** The folder that it was rendered from, if that is a copy of the chart. */
  readonly chart?: string;
  readonly output: string;
  readonly manifests: Manifest[];
}

export function renderTwin(helm: HelmRender, survey: Survey): Promise<Probe> {
  if (!survey.hazards.clock) return probe(helm);
  // A chart can refuse another time, such as one after a licence has ended.
  return probe(helm, copyOf(helm, survey, atAnotherTime)).catch(() => probe(helm));
}

/** No number of equal renders rules out chance. One that would have failed on meeting it does. */
export async function meetsChance(helm: HelmRender, survey: Survey): Promise<boolean> {
  const { hazards, valueHazards } = survey;
  if (valueHazards.chance || valueHazards.clock) return true;
  return hazards.chance && !(await probe(helm, copyOf(helm, survey, withChanceForbidden)).catch(() => false));
}

/** By field: where only the salt of a hash is generated, a digest of the password under it. */
export async function basesOf(helm: HelmRender, survey: Survey, spots: readonly Spot[]): Promise<Map<string, string>> {
  const hashes = spots.filter(({ fresh }) => BCRYPT.test(readable(fresh)));
  if (!survey.hazards.lookup || hashes.length === 0) return new Map();
  const chart = copyOf(helm, survey, withoutSalt);
  const probes = await Promise.all([probe(helm, chart), probe(helm, chart)]).catch(() => []);
  const holders = [...new Set(hashes.map(({ manifest }) => manifest))];
  const finders = probes.map(({ manifests }) => fieldFinder(holders, manifests));
  return new Map(
    hashes.flatMap((spot) => {
      const [one, other] = finders.map((find) => find(spot)?.value);
      return typeof one === 'string' && one === other ? [[formatField(spot), digest([one])]] : [];
    }),
  );
}

async function probe(helm: HelmRender, chart?: string): Promise<Probe> {
  const output = await helm.template({ chart, args: [WITHOUT_CRDS] });
  return { chart, output, manifests: readAny(helm, output) };
}

function copyOf({ workspace }: HelmRender, { files }: Survey, edit: (template: string) => string): string {
  const folder = `copy-${randomUUID()}`;
  for (const { name, content } of files) {
    const edited = TEMPLATE_FILE.test(name) ? Buffer.from(edit(content.toString('latin1')), 'latin1') : content;
    if (name !== '.helmignore') workspace.write(`${folder}/${name}`, edited);
  }
  return workspace.path(folder);
}
