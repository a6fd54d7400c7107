import { type Cause, typedPassCauses } from '../argocd/causes.ts';
import { identify, type ObjectId } from '../manifest/identity.ts';
import { maskAt } from '../manifest/mask.ts';
import { formatPath } from '../manifest/path.ts';
import type { KubeObject, Value } from '../manifest/value.ts';
import type { Change } from '../rules/draft.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import type { Location } from '../support/errors.ts';

/** Without `before` the rule added a field, and without `after` it removed one. */
export interface ExplainedChange {
  readonly path: string;
  readonly before?: Value;
  readonly after?: Value;
  readonly rule: string;
  readonly reason: string;
}

export interface ExplainedObject {
  readonly application?: string;
  readonly object: ObjectId;
  /** Its place among the manifests that were normalized together. */
  readonly index: number;
  readonly origin: Location;
  readonly causes: readonly Cause[];
  /** One for each of the manifest's changes, in their order. */
  readonly changes: readonly ExplainedChange[];
}

export interface ExplainReport {
  readonly objectCount: number;
  /** Those with a change or a cause. */
  readonly objects: readonly ExplainedObject[];
}

/** Every change that the rules made, and why. It holds no Secret's value. */
export function explain(applications: readonly Evaluation[]): ExplainReport {
  const objects = applications.flatMap(({ name, normalized: { manifests, catalog, rules } }) => {
    const reasons = new Map(rules.map((rule) => [rule.name, rule.reason]));
    return manifests.map(({ rendered, origin, changes }, index) => ({
      application: name,
      object: identify(rendered),
      index,
      origin,
      causes: typedPassCauses(rendered, catalog),
      changes: changes.map((change) => explainChange(rendered, change, reasons.get(change.rule) ?? '')),
    }));
  });
  return {
    objectCount: objects.length,
    objects: objects.filter(({ causes, changes }) => causes.length + changes.length > 0),
  };
}

function explainChange(object: KubeObject, { path, before, after, rule }: Change, reason: string): ExplainedChange {
  return {
    path: formatPath(path),
    ...(before !== undefined && { before: maskAt(object, path, before) }),
    ...(after !== undefined && { after: maskAt(object, path, after) }),
    rule,
    reason,
  };
}
