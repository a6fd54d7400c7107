import type { Path } from '../manifest/path.ts';
import type { KubeObject } from '../manifest/value.ts';
import type { Normalized, NormalizedManifest } from '../normalize.ts';
import type { FindingName } from './names.ts';

/** One Application, or one source of it, and what is known about its destination. */
export interface Application {
  readonly normalized: Normalized;
  /** The sources of one Application have the same name. */
  readonly name?: string;
  /** Where an object that names no namespace goes. */
  readonly namespace?: string;
  /** Applications with different clusters cannot collide. */
  readonly cluster?: string;
  /** All that the cluster serves, as `group/version` or `group/version/Kind`. Without any, nothing is assumed. */
  readonly apiVersions?: readonly string[];
  /** By default every finding is on. */
  readonly isOn?: (finding: FindingName, object: KubeObject) => boolean;
}

/** An object under examination. */
export interface Subject extends NormalizedManifest {
  readonly application: Application;
  /** Its place among the Application's manifests. */
  readonly index: number;
}

/** An error fails the sync or the workload. A warning flaps or misleads. A notice says what could not be checked. */
export type Severity = 'error' | 'warning' | 'notice';

export interface Remedy {
  readonly text: string;
  /** Ready to paste: YAML, or a command. */
  readonly snippet: string;
}

export interface Problem {
  readonly subject: Subject;
  /** Absent when it concerns the whole object. */
  readonly path?: Path;
  readonly severity: Severity;
  readonly message: string;
  readonly consequence: string;
  readonly remedy: Remedy;
}

export interface Diagnosis {
  readonly name: FindingName;
  /** `subjects` is every object that goes to one cluster, in order. */
  examine(subjects: readonly Subject[]): Iterable<Problem>;
}
