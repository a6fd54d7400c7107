import { formatId } from '../manifest/identity.ts';
import type { Preview, PreviewObject } from '../server/preview.ts';
import type { Edit } from './edit.ts';

/** An object, followed from one save to the next. */
export interface Tracked {
  readonly object: PreviewObject;
  /** It outlasts an edit, even one that renames the object, and so the selection does too. */
  readonly key: number;
  /** There if the last edit changed the object. */
  readonly edit?: Edit;
}

export interface Snapshot {
  readonly preview: Preview;
  readonly tracked: readonly Tracked[];
  /** What the last edit took out of the output. */
  readonly removed: readonly PreviewObject[];
}

let nextKey = 0;

/** A new preview in the light of the last. After a save that changed no object, the edit before it still shows. */
export function track(last: Snapshot | undefined, preview: Preview, isSave: boolean): Snapshot {
  const { predecessors, unpaired } = pair(last?.tracked ?? [], preview.objects);
  const removed = unpaired.map(({ object }) => object).filter(({ rendered }) => rendered);
  const isChanged = (object: PreviewObject): boolean =>
    contentOf(object) !== contentOf(predecessors.get(object)?.object);
  const isEdit = last !== undefined && isSave && (removed.length > 0 || preview.objects.some(isChanged));
  const tracked = preview.objects.map((object): Tracked => {
    const old = predecessors.get(object);
    const edit = isChanged(object) ? { before: old?.object, after: object } : undefined;
    return { object, key: old?.key ?? nextKey++, edit: isEdit ? edit : old?.edit };
  });
  return { preview, tracked, removed: isEdit ? removed : (last?.removed ?? []) };
}

function contentOf(object: PreviewObject | undefined): string {
  return [object?.rendered, object?.normalized, object?.fingerprint].join();
}

/** By identity first. What is left of one kind in one file was renamed. */
const LIKENESSES: readonly ((object: PreviewObject) => string)[] = [
  ({ application, id }) => `${application} ${id.group} ${formatId(id)}`,
  ({ application, id, origin }) => `${application} ${id.group} ${id.kind} ${origin.replace(/:\d+$/, '')}`,
];

function pair(
  old: readonly Tracked[],
  objects: readonly PreviewObject[],
): { predecessors: Map<PreviewObject, Tracked>; unpaired: readonly Tracked[] } {
  const predecessors = new Map<PreviewObject, Tracked>();
  let unpaired = old;
  for (const likeness of LIKENESSES) {
    const candidates = Map.groupBy(unpaired, ({ object }) => likeness(object));
    for (const object of objects) {
      const match = predecessors.has(object) ? undefined : candidates.get(likeness(object))?.shift();
      if (match) predecessors.set(object, match);
    }
    unpaired = [...candidates.values()].flat();
  }
  return { predecessors, unpaired };
}
