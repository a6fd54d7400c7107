import type { FindingName } from '../config/finding-names.ts';
import { identify, type ObjectId } from '../manifest/identity.ts';
import { formatPath } from '../manifest/path.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { type Node, pathOf, walk } from '../schema/walk.ts';
import type { Location } from '../support/errors.ts';
import { checkReportSize } from '../support/limits.ts';
import type { Diagnosis, Problem, Problems, Remedy, Severity } from './diagnosis.ts';
import { diagnoses } from './index.ts';
import { type Subject, subjectsOf } from './subject.ts';

export interface Finding {
  readonly name: FindingName;
  readonly severity: Severity;
  readonly application?: string;
  readonly object: ObjectId;
  /** The object's place among the manifests that were normalized together. */
  readonly index: number;
  /** The field's own line where that is known, or else the object's. */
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

const fieldDiagnoses = diagnoses.filter(({ ofField }) => ofField);

/** Finds what the rules cannot safely fix, in and across Applications. The report has no Secret values. */
export function check(applications: readonly Evaluation[]): CheckReport {
  const findings: Finding[] = [];
  const topics = new Set<string>();

  function report({ name }: Diagnosis, subject: Subject, problems: Problems, node?: Node): void {
    if (!problems) return;
    const { application, rendered } = subject;
    for (const { topic, path = node && pathOf(node), ...problem } of [problems].flat()) {
      const key = `${application.name}/${name}/${topic}`;
      if (topics.has(key) || application.isOn?.(name, rendered) === false) continue;
      if (topic) topics.add(key);
      checkReportSize(findings.length + 1, 'findings', subject.origin);
      findings.push(toFinding(name, subject, { ...problem, path }));
    }
  }

  for (const subject of subjectsOf(applications)) {
    for (const diagnosis of diagnoses) report(diagnosis, subject, diagnosis.ofObject?.(subject));
    walk({ value: subject.object, schema: subject.kind.schema }, (node) => {
      for (const diagnosis of fieldDiagnoses) report(diagnosis, subject, diagnosis.ofField?.(node, subject), node);
    });
  }
  return { objectCount: applications.reduce((sum, { normalized }) => sum + normalized.manifests.length, 0), findings };
}

function toFinding(name: FindingName, subject: Subject, { severity, path, ...account }: Problem): Finding {
  const { application, object, index, origin } = subject;
  return {
    name,
    severity,
    application: application.name,
    object: identify(object),
    index,
    origin: (path && application.locate?.(origin, path)?.location) ?? origin,
    path: path && formatPath(path),
    ...account,
  };
}
