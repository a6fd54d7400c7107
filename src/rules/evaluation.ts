import type { Jq } from '../argocd/ignored-fields.ts';
import type { ObjectId } from '../manifest/identity.ts';
import type { Path } from '../manifest/path.ts';
import type { Fields, KubeObject } from '../manifest/value.ts';
import type { Location } from '../support/errors.ts';
import type { Normalized } from './normalize.ts';

/** What the pipeline makes of one input, and what every report is made from. */
export interface Evaluation extends Placement {
  readonly normalized: Normalized;
  readonly changingFields?: readonly ChangingField[];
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

/** A field that differed between two renders of the same inputs. */
export interface ChangingField {
  readonly object: ObjectId;
  readonly origin: Location;
  readonly path: Path;
  /** It keeps its value when the Application's inputs change. */
  readonly survives: boolean;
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
