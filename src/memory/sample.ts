import { setTimeout as sleep } from 'node:timers/promises';
import { UnflapError } from '../errors.ts';
import type { Manifest } from '../manifest/value.ts';
import type { HelmRender } from '../sources/helm/prepare.ts';
import { findSpots, type Spot } from './compare/spots.ts';
import type { Survey } from './survey.ts';

/** A render, and where it differs from a second one. */
export interface Comparison {
  readonly manifests: readonly Manifest[];
  readonly spots: readonly Spot[];
}

export interface Sample extends Comparison {
  readonly twins: readonly Manifest[];
  /** True when every render would be this one. */
  readonly isConstant: boolean;
}

/** What is in `crds/` is no template, and often most of the output. */
export const WITHOUT_CRDS = '--include-crds=false';

export function mayVary({ hazards }: Survey): boolean {
  return hazards.random || hazards.chance;
}

export async function takeSample(helm: HelmRender, survey: Survey): Promise<Sample> {
  const renderTwin = async (): Promise<Manifest[]> => readAny(helm, await helm.template({ args: [WITHOUT_CRDS] }));
  const [manifests, early, mayTellTime] = await Promise.all([
    helm.template().then(helm.read),
    mayVary(survey) ? renderTwin() : [],
    survey.hazards.clock && survey.leavesToChance(),
  ]);
  // Renders in the same second agree on the time.
  const twins = mayTellTime ? await sleep(1005 - (Date.now() % 1000)).then(renderTwin) : early;
  const spots = findSpots(manifests, twins);
  const isConstant = spots.length === 0 && !(survey.hazards.clock ? mayTellTime : await survey.leavesToChance());
  return { manifests, twins, spots, isConstant };
}

/** The same sample, with the other render first. */
export function mirrorOf({ manifests, twins }: Sample): Comparison {
  return { manifests: twins, spots: findSpots(twins, manifests) };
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
