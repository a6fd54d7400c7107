import type { Jq } from '../argocd/ignored-fields.ts';
import type { ObjectId } from '../manifest/identity.ts';
import { identify } from '../manifest/identity.ts';
import type { Path } from '../manifest/path.ts';
import type { Fields, KubeObject } from '../manifest/value.ts';
import { cached } from '../support/cached.ts';
import type { Location } from '../support/errors.ts';
import { groupBy } from '../support/group-by.ts';
import type { Normalized } from './normalize.ts';

/** The pipeline's result for one source. Every report is built from these. */
export interface Evaluation extends Placement {
  readonly normalized: Normalized;
  readonly changingFields?: readonly ChangingField[];
  readonly emptyLookups?: readonly EmptyLookup[];
  /** Whether a rule or a finding is on, for one object or as a whole. Without this, every finding is. */
  isOn?(name: string, object?: KubeObject, byDefault?: boolean): boolean;
  /** Finds a field in the file that its object came from. */
  locate?(origin: Location, path: Path): SourceField | undefined;
  /** Set only if the Application's `ignoreDifferences` has a jq expression. */
  readonly jq?: Jq;
}

/** The Application that some objects belong to, and where it sends them. */
export interface Placement {
  /** The sources of one Application have the same name. */
  readonly name?: string;
  /** Where an object that names no namespace goes. */
  readonly namespace?: string;
  /** Applications on different clusters cannot collide. */
  readonly cluster?: string;
  /** What the cluster serves, as `group/version` or `group/version/Kind`. */
  readonly apiVersions?: readonly string[];
  /** The Application's own `spec`, for its sync options and `ignoreDifferences`. */
  readonly spec?: Fields;
  /** The Application and this source of it, as they are written: native or on the plugin. */
  readonly declared?: { readonly application: KubeObject; readonly source: Fields };
}

/** A field that gets a new value on every render, unless unflap keeps it stable. */
export interface ChangingField {
  readonly object: ObjectId;
  readonly origin: Location;
  readonly path: Path;
  /** What unflap does: keep the value, renew it when other output changes, keep a checksum stable, or sort. */
  readonly treatment: 'kept' | 'renewed' | 'checksum' | 'sorted';
  /** The render reused the live object's value here, so any remaining difference is a real one. */
  readonly hasLiveValue?: boolean;
  /** The value in the sidecar's store differs from the live one. */
  readonly differsFromStore?: boolean;
}

/** A `lookup` that a chart ran. Under Argo CD each finds nothing. */
export interface EmptyLookup {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** Its place in the chart. */
  readonly template: Location;
  /** The chart renders the looked-up object only if the lookup finds nothing. */
  readonly guardsObject: boolean;
}

/** Whether the configuration says to keep or to renew the generated value in a field. */
export type GeneratedPolicy = (object: KubeObject, path: Path) => 'keep' | 'renew' | undefined;

/** What the configuration says of generated values. */
export interface GeneratedSettings {
  readonly policy?: GeneratedPolicy;
  /** Objects that are already deployed may get new values. */
  readonly allowNew?: boolean;
  /** The Application's old name. */
  readonly renamedFrom?: string;
}

export interface SourceField {
  readonly location: Location;
  /** A scalar as it is written, such as `yes` or `0755`. */
  readonly spelling?: string;
}

/** The normalized objects, in order. */
export function objectsOf(evaluations: readonly Evaluation[]): KubeObject[] {
  return evaluations.flatMap(({ normalized }) => normalized.manifests.map(({ object }) => object));
}

const changingByObject = cached(({ changingFields = [] }: Evaluation) =>
  groupBy(changingFields, ({ object }) => JSON.stringify(object)),
);

export function changingFieldsIn(evaluation: Evaluation, rendered: KubeObject): readonly ChangingField[] {
  return evaluation.changingFields?.length
    ? (changingByObject(evaluation).get(JSON.stringify(identify(rendered))) ?? [])
    : [];
}
