import type { Location } from '../errors.ts';
import { nearestField } from '../findings/support/nearest-field.ts';
import { identify, type ObjectId } from '../manifest/identity.ts';
import { formatPath } from '../manifest/path.ts';
import type { KubeObject, Value } from '../manifest/value.ts';
import { isEncrypted, type Normalized } from '../normalize.ts';
import type { Change } from '../rules/draft.ts';
import type { Catalog } from '../schema/catalog.ts';
import { typedPassBlockers } from '../schema/typed-pass.ts';
import { pathOf } from '../schema/walk.ts';
import { maskAt } from './mask.ts';

/** Without `before` the rule added a field, and without `after` it removed one. */
export interface ExplainedChange {
  readonly path: string;
  readonly before?: Value;
  readonly after?: Value;
  readonly rule: string;
  readonly reason: string;
}

/** A field that turns off Argo CD's typed pass for its whole object. */
export interface Cause {
  readonly path: string;
  readonly message: string;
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

interface Named {
  readonly name?: string;
  readonly normalized: Normalized;
}

/** Every change that the rules made, and why. It holds no Secret's value. */
export function explain(applications: readonly Named[]): ExplainReport {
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

export function typedPassCauses(object: KubeObject, catalog: Catalog): Cause[] {
  return (isEncrypted(object) ? [] : typedPassBlockers(object, catalog)).map((node) => {
    const nearest = node.schema ? undefined : nearestField(node);
    const hint = nearest ? ` (did you mean "${nearest}"?)` : '';
    const release = node.schema ? `, whose types are those of Kubernetes 1.${catalog.argoMinor}` : '';
    return {
      path: formatPath(pathOf(node)),
      message:
        `"${node.key}"${hint} is unknown to Argo CD${release}. ` +
        'That turns off its typed pass for the whole object, so empty values and quantities differ.',
    };
  });
}
