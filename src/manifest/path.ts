import { getField, isFields, type Value } from './value.ts';

/** The way from an object's root to one value: map keys and list indexes. */
export type Path = readonly (string | number)[];

export function childAt(value: Value | undefined, key: string | number): Value | undefined {
  if (typeof key === 'number') return Array.isArray(value) ? value[key] : undefined;
  return isFields(value) ? getField(value, key) : undefined;
}

export function valueAt(root: Value | undefined, path: Path): Value | undefined {
  return path.reduce(childAt, root);
}

export function stringAt(root: Value | undefined, path: Path): string | undefined {
  const value = valueAt(root, path);
  return typeof value === 'string' ? value : undefined;
}

/** The list at the path, or an empty one. */
export function listAt(root: Value | undefined, path: Path): readonly Value[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

/** For example: `spec.containers[0].env` or `metadata.labels["app.kubernetes.io/name"]`. */
export function formatPath(path: Path): string {
  return path
    .map((key, index) => {
      if (typeof key === 'number' || !/^[\w$-]+$/.test(key)) return `[${JSON.stringify(key)}]`;
      return index === 0 ? key : `.${key}`;
    })
    .join('');
}

/** In a pattern: every item of a list, or every entry of a map. */
export const EACH: unique symbol = Symbol('each');
export type PathPattern = readonly (string | number | typeof EACH)[];

export interface Match {
  readonly path: Path;
  readonly value: Value;
}

/** The values that exist at the pattern. */
export function select(root: Value, pattern: PathPattern): Match[] {
  let matches: Match[] = [{ path: [], value: root }];
  for (const step of pattern) {
    matches = matches.flatMap((parent) =>
      (step === EACH ? keysOf(parent.value) : [step]).flatMap((key) => {
        const value = childAt(parent.value, key);
        return value === undefined ? [] : [{ path: [...parent.path, key], value }];
      }),
    );
  }
  return matches;
}

function keysOf(value: Value): (string | number)[] {
  if (Array.isArray(value)) return [...value.keys()];
  return isFields(value) ? Object.keys(value) : [];
}

/** A copy with this value at the path. All else is shared. */
export function withValueAt(holder: Value | undefined, [key, ...rest]: Path, value: Value): Value {
  if (key === undefined) return value;
  const child = withValueAt(childAt(holder, key), rest, value);
  return Array.isArray(holder) ? holder.with(Number(key), child) : { ...(isFields(holder) && holder), [key]: child };
}
