import type { FindingName } from '../config/finding-names.ts';
import type { Path } from '../manifest/path.ts';
import type { Node } from '../schema/walk.ts';
import type { Subject } from './subject.ts';

/** An error fails the sync or the workload. A warning flaps or misleads. A notice is for information. */
export type Severity = 'error' | 'warning' | 'notice';

export interface Remedy {
  readonly text: string;
  /** YAML, or a command, to paste. */
  readonly snippet: string;
}

export interface Problem {
  /** By default the field that is being checked, if any. */
  readonly path?: Path;
  /** Of an Application's problems with the same topic, only the first is reported. */
  readonly topic?: string;
  readonly severity: Severity;
  readonly message: string;
  readonly consequence: string;
  readonly remedy: Remedy;
}

export type Problems = Problem | Problem[] | undefined;

/** The check behind one finding. It runs after the rules, so what they fix is not reported. */
export interface Diagnosis {
  readonly name: FindingName;
  ofObject?(subject: Subject): Problems;
  /** Called for every value that the object's schema reaches. */
  ofField?(node: Node, subject: Subject): Problems;
}
