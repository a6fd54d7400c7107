import { type DiffMode, diffModeOf, usesServerSideApply } from '../argocd/diff-mode.ts';
import { type IgnoredFields, ignoredFieldsOf, withoutIgnored } from '../argocd/ignored-fields.ts';
import { identify } from '../manifest/identity.ts';
import type { Path } from '../manifest/path.ts';
import type { Fields, KubeObject } from '../manifest/value.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import type { NormalizedManifest } from '../rules/normalize.ts';
import { withStringDataMerged } from '../rules/opt-in/string-data.ts';
import { argoHasType, fieldsUnknownToArgoCd } from '../schema/argo-cd-types.ts';
import { isCrd } from '../schema/crd.ts';
import type { Schema } from '../schema/model.ts';
import { ARGO_CD_3_0 } from '../schema/versions.ts';
import { comparable } from './comparable.ts';
import { appliedFields, lastApplied, type Manager, ownersOf } from './managers.ts';
import { type Mismatch, mismatchesAt } from './mismatch.ts';

/** An object in Git and its live form, with the way in which Argo CD syncs and compares them. */
export interface Pair {
  readonly manifest: NormalizedManifest;
  readonly evaluation: Evaluation;
  readonly schema: Schema;
  readonly hasType: boolean;
  readonly mode: DiffMode;
  readonly appliesServerSide: boolean;
  readonly ignored: IgnoredFields;
  readonly live: KubeObject | undefined;
  /** The live object without the fields that Argo CD ignores. Each `livePath` refers to this. */
  readonly compared: KubeObject | undefined;
  ownersAt(livePath: Path): Manager[];
}

/** A mismatch, and the desired object that its `desiredPath` refers to. */
export interface Found extends Mismatch {
  readonly form: KubeObject;
}

export function pairOf(manifest: NormalizedManifest, live: KubeObject | undefined, evaluation: Evaluation): Pair {
  const { object, rendered } = manifest;
  const { spec, declared, jq, namespace, normalized } = evaluation;
  const { catalog } = normalized;
  // Without an Application, use the mode of the live object's last sync.
  const wasAppliedServerSide = !spec && live !== undefined && !lastApplied(live) && appliedFields(live) !== undefined;
  const stated = ignoredFieldsOf(spec, { namespace, ...identify(live ?? object) });
  const byArgoCd = isCrd(object) && catalog.argoMinor < ARGO_CD_3_0 ? ['/spec/preserveUnknownFields'] : [];
  const ignored = { ...stated, jsonPointers: [...stated.jsonPointers, ...byArgoCd] };
  const compared = live && withoutIgnored(live, ignored, jq);
  return {
    manifest,
    evaluation,
    schema: catalog.kindOf(object).schema,
    hasType: argoHasType(object, catalog),
    mode: wasAppliedServerSide ? 'server-side-apply' : diffModeOf(rendered, spec, declared?.application),
    appliesServerSide: wasAppliedServerSide || usesServerSideApply(rendered, spec),
    ignored,
    live,
    compared,
    ownersAt: compared ? ownersOf(compared) : () => [],
  };
}

/** What Argo CD finds when it is given this form of the object: as rendered, or as unflap serves it. */
export function compare(object: KubeObject, pair: Pair): Found[] {
  const { live, compared, evaluation, schema, hasType, ignored, ownersAt } = pair;
  if (!live || !compared) return [];
  const { spec, declared, jq, normalized } = evaluation;
  // A rule can turn on server-side apply for one object.
  const mode = pair.mode === 'client-side' ? diffModeOf(object, spec, declared?.application) : pair.mode;
  const reduce = (form: Fields): KubeObject =>
    withoutIgnored(withStringDataMerged(comparable(form, object, live)), ignored, jq);

  const form = reduce(object);
  // With no last-applied annotation, Argo CD takes Git for what was last applied.
  const applied =
    mode === 'client-side'
      ? reduce(lastApplied(live) ?? object)
      : comparable(appliedFields(compared) ?? {}, object, live);
  const argoNormalizes = hasType && fieldsUnknownToArgoCd(object, normalized.catalog).length === 0;
  const isShared = (path: Path): boolean => ownersAt(path).some(({ isArgoCdApply }) => !isArgoCdApply);
  const isTrusted = ({ cause, livePath }: Mismatch): boolean =>
    cause !== 'left' &&
    ignored.managedFieldsManagers.length > 0 &&
    ownersAt(livePath).some(({ name }) => ignored.managedFieldsManagers.includes(name));

  const root = { desired: form, live: compared, applied, schema, desiredPath: [], livePath: [] };
  return mismatchesAt(root, { mode, hasType, argoNormalizes, isShared })
    .filter((mismatch) => !isTrusted(mismatch))
    .map((mismatch) => ({ ...mismatch, form }));
}
