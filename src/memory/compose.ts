import { identify } from '../manifest/identity.ts';
import type { Manifest, Value } from '../manifest/value.ts';
import type { HelmRender } from '../sources/helm/prepare.ts';
import { groupBy } from '../support/group-by.ts';
import { carryOver } from './carry-over.ts';
import { generatedCertificates } from './certificates.ts';
import { fieldFinder, findSpots, formatField, type Spot } from './compare/spots.ts';
import { settle } from './lookups/settle.ts';
import type { Sample } from './sampling/sample.ts';
import type { Survey } from './sampling/survey.ts';
import { generatedFieldFinder, type Snapshot } from './snapshot.ts';
import type { Entry, Render } from './stores/record.ts';

/** What is remembered of an identity, as far as a new render needs it. */
interface Past {
  readonly values: readonly Entry[];
  /** The last render of the same inputs, or else the last render of all. */
  readonly snapshot: Snapshot;
  readonly hasSameInputs: boolean;
  /** Nothing was rendered since a move or an import, so the snapshot's objects can have other names. */
  readonly wasMoved: boolean;
}

interface Composition extends Pick<Render, 'certificates' | 'unheld'> {
  readonly snapshot: Snapshot;
  /** New values for lookups to find from now on. */
  readonly added: readonly Entry[];
  /** The fields whose values could not be kept. With any, the render must fail. */
  readonly lost: readonly string[];
}

/** The sample, with each generated value that the past has a claim to. */
export async function compose(helm: HelmRender, survey: Survey, sample: Sample, past: Past): Promise<Composition> {
  // A chart can learn to look up a value that its last version only generated.
  const findEarlier = generatedFieldFinder(sample.manifests, past.snapshot);
  const earlierValue = (spot: Spot): Value | undefined => {
    const field = findEarlier(spot);
    // After an edit, another name is another object: a new user must not get the password of one who was removed.
    const isSameObject = past.hasSameInputs || past.wasMoved || (field && nameOf(field) === nameOf(spot));
    return isSameObject ? field?.value : undefined;
  };
  const hints = new Map(sample.spots.map((spot) => [formatField(spot), earlierValue(spot)]));
  const hint = (spot: Spot): Value | undefined => hints.get(formatField(spot));

  const { manifests, added, lost } = await settle(helm, survey.hazards, sample, past.values, hint);
  const described = describe(manifests, sample);
  if (!past.hasSameInputs && described.certificates.length === 0) {
    return { ...described, unheld: [], added, lost: lost.map(formatField) };
  }

  // Lookups hold steady what a second render with the same lookups repeats.
  const again = await settle(helm, survey.hazards, sample.mirror, [...past.values, ...added], hint);
  const settled = { manifests, spots: findSpots(manifests, again.manifests) };
  const carried = past.hasSameInputs ? carryOver(sample, settled, past.snapshot, survey) : { manifests, lost: [] };
  const find = fieldFinder(manifests, carried.manifests);
  return {
    ...describe(carried.manifests, sample),
    unheld: described.certificates.length > 0 ? settled.spots.flatMap((spot) => find(spot) ?? []).map(formatField) : [],
    added,
    lost: [...lost, ...carried.lost].map(formatField),
  };
}

function nameOf({ manifest }: Pick<Spot, 'manifest'>): string {
  return identify(manifest.object).name;
}

function describe(manifests: readonly Manifest[], sample: Sample): Pick<Composition, 'snapshot' | 'certificates'> {
  const find = fieldFinder(sample.manifests, manifests);
  const fields = sample.spots.flatMap((spot) => {
    const field = find(spot);
    return field ? [{ ...field, twin: spot.twin }] : [];
  });
  const byManifest = groupBy(fields, ({ manifest }) => manifest);
  return {
    snapshot: manifests.map((manifest) => ({
      ...manifest,
      generated: byManifest.get(manifest)?.map(({ path }) => path) ?? [],
    })),
    certificates: fields.flatMap((field) => generatedCertificates(formatField(field), field.value, field.twin)),
  };
}
