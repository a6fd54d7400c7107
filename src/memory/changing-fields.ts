import { identify } from '../manifest/identity.ts';
import type { ChangingField } from '../rules/evaluation.ts';
import type { HelmRender } from '../sources/helm/prepare.ts';
import { findSpots, formatField } from './compare/spots.ts';
import { settle } from './lookups/settle.ts';
import { takeSample } from './sampling/sample.ts';
import { surveyChart } from './sampling/survey.ts';

/** The fields that differ between plain renders of a chart. It touches no store. */
export async function changingFields(helm: HelmRender): Promise<ChangingField[]> {
  const survey = await surveyChart(helm.inputs());
  if (!survey.mayVary) return [];
  const sample = await takeSample(helm, survey);
  const first = await settle(helm, survey.hazards, sample, []);
  const second = await settle(helm, survey.hazards, sample.mirror, first.added);
  const regenerated = new Set(findSpots(first.manifests, second.manifests).map(formatField));
  return sample.spots.map((spot) => ({
    object: identify(spot.manifest.object),
    origin: spot.manifest.origin,
    path: spot.path,
    survives: !regenerated.has(formatField(spot)),
  }));
}
