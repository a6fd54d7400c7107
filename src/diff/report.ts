import type { ObjectId } from '../manifest/identity.ts';
import type { Value } from '../manifest/value.ts';
import type { Location } from '../support/errors.ts';

export interface DiffReport {
  /** Nothing but noise differs, and no object is missing or left over. */
  readonly clean: boolean;
  /** Every desired object in its order, then the live ones that left Git. */
  readonly objects: readonly ObjectDiff[];
}

/**
 * `synced` may still have noise. `missing` is not in the cluster. `extra` is in the cluster, tracked by
 * the same Application, and not in Git. `skipped` is a hook or an encrypted object.
 */
export type ObjectStatus = 'synced' | 'out-of-sync' | 'missing' | 'extra' | 'skipped';

export interface ObjectDiff {
  readonly object: ObjectId;
  readonly origin: Location;
  readonly status: ObjectStatus;
  /** What holds for the whole object, such as the field that turns off Argo CD's typed pass. */
  readonly notes: readonly string[];
  readonly differences: readonly Difference[];
}

export interface Difference {
  /** `noise` is gone under unflap, `managed` belongs to another manager, and the rest is `drift`. */
  readonly class: 'noise' | 'managed' | 'drift';
  /** For people, such as `spec.template.spec.containers[name=web].image`. */
  readonly path: string;
  /** Absent where that side lacks the field. Of noise, the value before the rule. Secret values are masked. */
  readonly desired?: Value;
  readonly live?: Value;
  /** Of noise: the rule that removes it. */
  readonly rule?: string;
  /** Who wrote the live value, from managedFields. */
  readonly manager?: string;
  /** One line on why it differs. */
  readonly reason: string;
  readonly remedies: readonly Remedy[];
}

export interface Remedy {
  /** Where the text goes, and what it does. */
  readonly title: string;
  /** Ready to paste. */
  readonly text: string;
}
