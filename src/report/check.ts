import type { Location } from '../errors.ts';
import type { Application, Problem, Remedy, Severity, Subject } from '../findings/diagnosis.ts';
import { diagnoses } from '../findings/index.ts';
import type { FindingName } from '../findings/names.ts';
import { identify, type ObjectId } from '../manifest/identity.ts';
import { formatPath } from '../manifest/path.ts';

export interface Finding {
  readonly name: FindingName;
  readonly severity: Severity;
  readonly application?: string;
  readonly object: ObjectId;
  /** The object's place among the manifests that were normalized together. */
  readonly index: number;
  readonly origin: Location;
  /** Absent when the finding concerns the whole object. */
  readonly path?: string;
  readonly message: string;
  readonly consequence: string;
  readonly remedy: Remedy;
}

export interface CheckReport {
  readonly objectCount: number;
  /** In the order of their objects. */
  readonly findings: readonly Finding[];
}

/** What rewriting cannot safely fix, within each Application and across them. It holds no Secret's value. */
export function check(applications: readonly Application[]): CheckReport {
  const subjects = applications.flatMap((application) =>
    application.normalized.manifests.map((manifest, index): Subject => ({ ...manifest, application, index })),
  );
  const findings: Finding[] = [];
  for (const diagnosis of diagnoses) {
    for (const problem of diagnosis.examine(subjects)) findings.push(toFinding(diagnosis.name, problem));
  }
  return { objectCount: subjects.length, findings };
}

function toFinding(name: FindingName, { subject, path, ...account }: Problem): Finding {
  const { application, object, index, origin } = subject;
  return {
    name,
    application: application.name,
    object: identify(object),
    index,
    origin,
    path: path && formatPath(path),
    ...account,
  };
}
