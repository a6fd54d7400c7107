import { type Cause, unknownFieldCauses } from '../argocd/causes.ts';
import { DIFF_MODES, type DiffMode, diffModeOf } from '../argocd/diff-mode.ts';
import { identify, type ObjectId } from '../manifest/identity.ts';
import { maskAt } from '../manifest/mask.ts';
import { formatPath } from '../manifest/path.ts';
import type { Value } from '../manifest/value.ts';
import { type ChangingField, changingFieldsIn, type Evaluation } from '../rules/evaluation.ts';
import type { NormalizedManifest } from '../rules/normalize.ts';
import { argoHasType } from '../schema/argo-cd-types.ts';
import { childSchema } from '../schema/model.ts';
import type { Location } from '../support/errors.ts';

/** Without `before` the rule added a field, and without `after` it removed one. */
export interface ExplainedChange {
  readonly path: string;
  readonly before?: Value;
  readonly after?: Value;
  readonly rule: string;
  readonly reason: string;
  /** The modes in which Argo CD is OutOfSync, or fails, without this change. */
  readonly modes: readonly DiffMode[];
  /** Whether `modes` has the object's own mode. If that is not known, whether `modes` has any. */
  readonly matters: boolean;
}

export interface ExplainedObject {
  readonly application?: string;
  readonly object: ObjectId;
  /** Its place among the manifests that were normalized together. */
  readonly index: number;
  readonly origin: Location;
  /** How Argo CD compares it. Absent when the source was given without its Application. */
  readonly mode?: DiffMode;
  readonly causes: readonly Cause[];
  /** The fields that a chart gives another value on each render, and what unflap does with each. */
  readonly generated: readonly (Pick<ChangingField, 'treatment'> & { readonly path: string })[];
  /** One for each of the manifest's changes, in their order. */
  readonly changes: readonly ExplainedChange[];
}

export interface ExplainReport {
  readonly objectCount: number;
  /** Those with a change, a cause or a generated field. */
  readonly objects: readonly ExplainedObject[];
}

/** Every change that the rules made, and why. It holds no Secret's value. */
export function explain(applications: readonly Evaluation[]): ExplainReport {
  const objects = applications.flatMap((evaluation) =>
    evaluation.normalized.manifests.map((manifest, index) => explainObject(manifest, index, evaluation)),
  );
  return {
    objectCount: objects.length,
    objects: objects.filter(({ causes, generated, changes }) => causes.length + generated.length + changes.length > 0),
  };
}

function explainObject(manifest: NormalizedManifest, index: number, evaluation: Evaluation): ExplainedObject {
  const { rendered: object, origin } = manifest;
  const { name, spec, declared, normalized } = evaluation;
  const { catalog, rules } = normalized;
  const mode = spec && diffModeOf(object, spec, declared?.application);
  const causes = unknownFieldCauses(object, catalog);
  const kind = catalog.kindOf(object);
  const hasType = argoHasType(object, catalog);
  const facts = {
    object,
    hasType,
    isBuiltIn: kind.source === 'built-in',
    argoNormalizes: hasType && causes.length === 0,
  };

  const changes = manifest.changes.map((change): ExplainedChange => {
    const { path, before, after } = change;
    const rule = rules.find((each) => each.name === change.rule);
    const schema = path.reduce(childSchema, kind.schema);
    const modes = rule?.mattersIn?.(change, { ...facts, schema }) ?? DIFF_MODES;
    return {
      path: formatPath(path),
      ...(before !== undefined && { before: maskAt(object, path, before) }),
      ...(after !== undefined && { after: maskAt(object, path, after) }),
      rule: change.rule,
      reason: rule?.reason ?? '',
      modes,
      matters: mode ? modes.includes(mode) : modes.length > 0,
    };
  });
  const generated = changingFieldsIn(evaluation, object).map(({ path, treatment }) => ({
    path: formatPath(path),
    treatment,
  }));
  return { application: name, object: identify(object), index, origin, mode, causes, generated, changes };
}
