import type { DiffMode } from '../argocd/diff-mode.ts';
import type { ObjectId } from '../manifest/identity.ts';
import type { Value } from '../manifest/value.ts';
import type { Location } from '../support/errors.ts';

export interface DiffReport {
  /** Every Application settles, as it is or on unflap. */
  readonly clean: boolean;
  /** One for each Application, or for each source that was given without one. */
  readonly applications: readonly ApplicationDiff[];
  /** Every desired object in its order, then the live ones that left Git. */
  readonly objects: readonly ObjectDiff[];
}

/** What Argo CD shows now, mildest first. With `sync-fails` or `diff-fails` it shows an error. */
export const ARGO_CD_STATUSES = ['synced', 'out-of-sync', 'sync-fails', 'diff-fails'] as const;
export type ArgoCdStatus = (typeof ARGO_CD_STATUSES)[number];

/**
 * Mildest first. `settles` needs nothing. `unflap-fixes` flaps or fails, and is Synced after one sync through
 * unflap. `drift` is a real difference. With `needs-decision` a sync is no help, with or without unflap.
 */
export const VERDICTS = ['settles', 'unflap-fixes', 'drift', 'needs-decision'] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface ApplicationDiff {
  readonly name?: string;
  /** The Application's diff mode. An object's sync options can override it. */
  readonly mode: DiffMode;
  /** All its sources are on the plugin. */
  readonly onPlugin: boolean;
  /** The worst among its objects. */
  readonly argoCd: ArgoCdStatus;
  readonly verdict: Verdict;
  /** For each source, all the configuration that its differences advise, as one snippet. */
  readonly remedies: readonly Remedy[];
}

/**
 * The object's status with unflap's rules applied, so `synced` may still have noise. `missing` is not in the cluster.
 * `extra` is live and tracked by the Application, but not in Git. `skipped` is not compared, such as a hook.
 */
export type ObjectStatus = 'synced' | 'out-of-sync' | 'missing' | 'extra' | 'skipped';

export interface ObjectDiff {
  readonly application?: string;
  readonly object: ObjectId;
  readonly origin: Location;
  readonly status: ObjectStatus;
  readonly argoCd: ArgoCdStatus;
  readonly verdict: Verdict;
  /** What holds for the whole object, such as a field that Argo CD does not know. */
  readonly notes: readonly string[];
  /** For an object that is missing or extra. */
  readonly remedies: readonly Remedy[];
  readonly differences: readonly Difference[];
}

export interface Difference {
  /**
   * `noise`: a rule removes it. `generated`: the chart makes a new value on each render. `managed`: a controller wrote
   * the live value. `stuck`: the cluster does not keep what Git says, so a sync does not help. `fails`: the sync or the
   * diff fails. `drift`: any other difference.
   */
  readonly class: 'noise' | 'generated' | 'managed' | 'stuck' | 'fails' | 'drift';
  /** For people, such as `spec.template.spec.containers[name=web].image`. Empty for the whole object. */
  readonly path: string;
  /** Absent where that side lacks the field. For noise, the value before the rule. Secret values are masked. */
  readonly desired?: Value;
  readonly live?: Value;
  /** Argo CD does not show this difference. */
  readonly hidden?: true;
  /** For noise: the rule that removes it. */
  readonly rule?: string;
  /** Who wrote the live value, from managedFields. */
  readonly manager?: string;
  /** Why it differs. */
  readonly reason: string;
  /** At least one. The first is the one to try first. */
  readonly remedies: readonly Remedy[];
}

export interface Remedy {
  /** Where the text goes, and what it does. */
  readonly title: string;
  /** Ready to paste. Empty where the title says it all. */
  readonly text: string;
  /** If `text` is unflap configuration, that configuration as data. */
  readonly config?: AdvisedConfig;
}

export interface AdvisedConfig {
  readonly enable?: string[];
  readonly rules?: AdvisedRule[];
}

export type AdvisedRule = {
  name: string;
  match: Record<string, string>;
  path: string | string[];
  action: string;
  value?: Value;
};
