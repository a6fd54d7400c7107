import type { Manifest } from '../../manifest/value.ts';
import type { HelmRender } from '../../sources/helm/prepare.ts';
import { findSpots, type Spot } from '../compare/spots.ts';
import { documentsOf, readAny, splitOffCrds } from './output.ts';
import { basesOf, meetsChance, renderTwin } from './probes.ts';
import type { Survey } from './survey.ts';

/** A render, and where it differs from a second one. */
export interface Comparison {
  readonly manifests: readonly Manifest[];
  readonly spots: readonly Spot[];
  /** The folder that it was rendered from, if that is a copy of the chart. */
  readonly chart?: string;
  /** The text of the documents without spots, which a further render need not parse. */
  readonly steadyDocuments: ReadonlySet<string>;
  /** A remembered hash is good only for the password that it was made from. */
  readonly bases: ReadonlyMap<string, string>;
}

export interface Sample extends Comparison {
  /** The same comparison, with the second render first. */
  readonly mirror: Comparison;
  /** True when every render would be this one. */
  readonly isConstant: boolean;
  /** The objects from `crds/`, which come before the manifests. Parsing them can wait until Helm is busy. */
  readCrds(): Manifest[];
}

export async function takeSample(helm: HelmRender, survey: Survey): Promise<Sample> {
  const [output, twin] = await Promise.all([helm.template(), renderTwin(helm, survey)]);
  const { crds, templated } = splitOffCrds(output);
  const manifests = crds ? readAny(helm, templated) : helm.read(output);
  const spots = findSpots(manifests, twin.manifests);

  const trimmed = (text: string): string[] => documentsOf(text).map((document) => document.trimEnd());
  const own = new Set(trimmed(templated));
  const common = {
    steadyDocuments: new Set(trimmed(twin.output).filter((document) => own.has(document))),
    bases: await basesOf(helm, survey, spots),
  };
  return {
    ...common,
    manifests,
    spots,
    mirror: { ...common, chart: twin.chart, manifests: twin.manifests, spots: findSpots(twin.manifests, manifests) },
    isConstant: spots.length === 0 && !(await meetsChance(helm, survey)),
    readCrds: () => (manifests.length > 0 ? readAny(helm, crds) : helm.read(output)),
  };
}
