import { isFields, type Value } from '../../manifest/value.ts';

/**
 * Every value at a dotted path, through lists. Kustomize matches a field's name as Go's JSON decoder does,
 * in any case, so `RESOURCES` counts too.
 */
export function valuesAt(root: Value, path: string): Value[] {
  const fold = (name: string): string => name.toUpperCase().toLowerCase();
  return path
    .split('.')
    .reduce<Value[]>(
      (parents, name) =>
        parents
          .filter(isFields)
          .flatMap((parent) =>
            Object.entries(parent).flatMap(([key, value]) => (fold(key) === fold(name) ? value : [])),
          ),
      [root].flat(),
    );
}

/** The strings at these paths that are not empty. */
export function stringsAt(root: Value, ...paths: string[]): string[] {
  return paths
    .flatMap((path) => valuesAt(root, path))
    .flatMap((value) => (value === null || value === '' || typeof value === 'object' ? [] : [String(value)]));
}
