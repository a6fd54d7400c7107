import { usesServerSideApply } from '../argocd/diff-mode.ts';
import { liveFinder } from '../diff/diff.ts';
import { lastApplied } from '../diff/managers.ts';
import { stringAt, valueAt } from '../manifest/path.ts';
import { isEqual, type KubeObject, type Manifest } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import type { Destination } from '../pipeline/destination.ts';
import { evaluate } from '../pipeline/evaluate.ts';
import type { Input } from '../pipeline/input.ts';
import { objectPath } from '../pipeline/live.ts';
import type { PipelineOptions } from '../pipeline/options.ts';
import { Draft } from '../rules/draft.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { LAST_APPLIED } from '../rules/last-applied.ts';

/** A live object, and what its last-applied annotation is to hold. */
export interface Reapplied {
  readonly live: KubeObject;
  readonly applied: KubeObject;
}

/**
 * Client-side apply deletes a field that was last applied and is no longer desired, so what a rule drops has to leave
 * the annotation first. The rules run on the annotation itself: an edit in Git that is not yet synced stays pending.
 */
export async function withoutDroppedFields(
  input: Input,
  rendered: readonly Manifest[],
  live: readonly Manifest[],
  options: PipelineOptions,
): Promise<Reapplied[]> {
  const findLive = liveFinder(live.map(({ object }) => object));
  const twins = rendered.map(({ object }) => {
    const twin = usesServerSideApply(object, input.spec) ? undefined : findLive(object, input.namespace);
    const applied = twin && (lastApplied(twin) as KubeObject | undefined);
    return twin && applied?.apiVersion && applied.kind === object.kind ? { live: twin, applied } : undefined;
  });
  const manifests = rendered.map(({ object, origin }, index) => ({ object: twins[index]?.applied ?? object, origin }));
  const { normalized } = await evaluate({ ...input, rendered: { manifests } }, options);
  return normalized.manifests.flatMap(({ changes }, index) => {
    const twin = twins[index];
    if (!twin) return [];
    const draft = new Draft(twin.applied, { catalog: normalized.catalog, objects: [] });
    for (const { path, before, after } of changes)
      if (after === undefined && isEqual(valueAt(draft.object, path), before)) draft.remove(path);
    return draft.changes.length > 0 ? [{ ...twin, applied: draft.object }] : [];
  });
}

/** Whether a native sync would put fields that a rule drops back into the annotation. */
export function dropsAppliedFields({ normalized, spec }: Evaluation): boolean {
  return normalized.manifests.some(
    ({ rendered, changes }) => !usesServerSideApply(rendered, spec) && changes.some(({ after }) => after === undefined),
  );
}

/** The live object as `setLastApplied` leaves it. */
export function reapplied({ live, applied }: Reapplied): KubeObject {
  const copy = structuredClone(live);
  Object.assign(Object(copy.metadata).annotations, annotationFor(applied));
  return copy;
}

/** Changes only that annotation, and fails if a sync has changed it since it was read. */
export async function setLastApplied({ live, applied }: Reapplied, destination: Destination): Promise<void> {
  const path = `/metadata/annotations/${LAST_APPLIED.replace('/', '~1')}`;
  const body = [
    { op: 'test', path, value: stringAt(live, ['metadata', 'annotations', LAST_APPLIED]) ?? '' },
    { op: 'replace', path, value: annotationFor(applied)[LAST_APPLIED] },
  ];
  const options = { body, contentType: 'application/json-patch+json' };
  await destination.client.request('PATCH', `${objectPath(live, destination, '')}?fieldManager=unflap`, options);
}

function annotationFor(applied: KubeObject): { [LAST_APPLIED]: string } {
  return { [LAST_APPLIED]: `${toJson(applied)}\n` };
}
