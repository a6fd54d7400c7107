import { diff, type IChange } from 'json-diff-ts';
import { readDocuments } from '../manifest/documents.ts';
import { formatPath, type Path } from '../manifest/path.ts';
import type { PreviewObject } from '../server/preview.ts';

/** Without `before`, the edit added the object. */
export interface Edit {
  readonly before?: PreviewObject;
  readonly after: PreviewObject;
}

/** The object before and after, as JSON. An edit to the configuration changes only what the rules make of it. */
export function sidesOf({ before, after }: Edit): (string | undefined)[] {
  return [before, after].map((object) =>
    before?.rendered === after.rendered ? (object?.normalized ?? object?.rendered) : object?.rendered,
  );
}

/** Empty for an object that was added, or in which only a masked value changed. */
export function editedFields(edit: Edit): string[] {
  const [old, current] = sidesOf(edit).map((json) => json && readDocuments(json, 'the preview')[0]?.value);
  // A change of type comes as a removal and an addition.
  return old && current ? [...new Set(pathsOf(diff(old, current), [], false).map(formatPath))] : [];
}

function pathsOf(changes: readonly IChange[], parent: Path, isInList: boolean): Path[] {
  return changes.flatMap(({ key, changes: inside, embeddedKey }) => {
    const path = [...parent, isInList ? Number(key) : key];
    return inside ? pathsOf(inside, path, embeddedKey !== undefined) : [path];
  });
}
