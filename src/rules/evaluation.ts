import type { Jq } from '../argocd/ignored-fields.ts';
import type { ObjectId } from '../manifest/identity.ts';
import { identify } from '../manifest/identity.ts';
import type { Path } from '../manifest/path.ts';
import type { Fields, KubeObject } from '../manifest/value.ts';
import { cached } from '../support/cached.ts';
import type { Location } from '../support/errors.ts';
import { groupBy } from '../support/group-by.ts';
import type { Normalized } from './normalize.ts';

/** What the pipeline makes of one input, and what every report is made from. */
export interface Evaluation extends Placement {
  readonly normalized: Normalized;
  readonly changingFields?: readonly ChangingField[];
  readonly emptyLookups?: readonly EmptyLookup[];
  /** Whether a rule or a finding is on, for one object or as a whole. Without this, every finding is. */
  isOn?(name: string, object?: KubeObject, byDefault?: boolean): boolean;
  /** Finds a field in the file that its object came from. */
  locate?(origin: Location, path: Path): SourceField | undefined;
  /** There when the Application's `ignoreDifferences` has a jq expression. */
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

/** A field that a native render gives another value each time. */
export interface ChangingField {
  readonly object: ObjectId;
  readonly origin: Location;
  readonly path: Path;
  /** What unflap does: it keeps the value, renews it when the rest changes, holds a checksum still, or sorts. */
  readonly treatment: 'kept' | 'renewed' | 'checksum' | 'sorted';
  /** The render has the live object's own value here, so whatever still differs is no matter of chance. */
  readonly hasLiveValue?: boolean;
  /** The sidecar's store has another value than the live object. */
  readonly differsFromStore?: boolean;
}

/** A `lookup` that a chart ran. Under Argo CD each finds nothing. */
export interface EmptyLookup {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** Its place in the chart. */
  readonly template: Location;
  /** The chart renders the object that it looks for, but not once it finds it. */
  readonly guardsObject: boolean;
}

/** Whether the configuration has the generated value in a field kept or renewed. */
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
