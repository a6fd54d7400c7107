import { isUtf8 } from 'node:buffer';
import { groupOf, identify } from '../../manifest/identity.ts';
import { childAt, formatPath, type Path, stringAt, withValueAt } from '../../manifest/path.ts';
import { isEqual, isFields, type KubeObject, type Manifest, type Value } from '../../manifest/value.ts';
import { toJson } from '../../manifest/write.ts';
import { isCrd } from '../../schema/crd.ts';
import { groupBy } from '../../support/group-by.ts';

/** A place in one of a render's objects. */
export interface Field {
  readonly manifest: Manifest;
  readonly path: Path;
}

/** Where two renders of the same inputs differ. Without a path, one of them lacks an object. */
export interface Difference extends Field {
  readonly value: Value | undefined;
  readonly other: Value | undefined;
}

/** The values of a Secret, which are all that Argo CD masks. */
export function isSecretData({ manifest: { object }, path }: Field): boolean {
  const isData = path.length === 2 && (path[0] === 'data' || path[0] === 'stringData');
  return isData && object.kind === 'Secret' && groupOf(object) === '';
}

/** A label or an annotation, of the object or of a template in it. */
export function isTag({ path }: Field): boolean {
  return path.at(-3) === 'metadata' && (path.at(-2) === 'labels' || path.at(-2) === 'annotations');
}

/** What charts put on a pod template, so that a new configuration restarts the pods. */
export function isChecksum({ value, ...field }: Field & { value: Value | undefined }): boolean {
  const isNamedSo = /checksum|hash|digest|sha\d/i.test(String(field.path.at(-1)));
  return isTag(field) && typeof value === 'string' && (isNamedSo || /[\da-f]{16}/.test(value));
}

/** A value as text. A Secret's is in base64, as the cluster holds it, under `data` and `stringData` alike. */
export function textOf(field: Field, value: Value | undefined): string {
  const text = typeof value === 'string' ? value : toJson(value ?? null);
  return isSecretData(field) && field.path[0] === 'stringData' ? toBase64(text) : text;
}

export function toBase64(text: string): string {
  return Buffer.from(text).toString('base64');
}

/** Undefined unless it is the base64 of readable text. */
export function fromBase64(encoded: string): string | undefined {
  const bytes = Buffer.from(encoded, 'base64');
  if (bytes.length === 0 || !isUtf8(bytes) || bytes.toString('base64') !== encoded) return undefined;
  const text = bytes.toString();
  return /[^\P{Cc}\t\r\n]/u.test(text) ? undefined : text;
}

/** Visits each string and number. A CRD's schemas are most of many renders, and hold nothing generated. */
export function visitFields(manifest: Manifest, visit: (path: Path, value: Value) => void): void {
  const skipped = isCrd(manifest.object) ? childAt(manifest.object.spec, 'versions') : undefined;
  const walk = (value: Value, path: Path): void => {
    if (value === skipped || value === null || typeof value === 'boolean') return;
    if (typeof value !== 'object') visit(path, value);
    else for (const [key, child] of entriesOf(value)) walk(child, [...path, key]);
  };
  walk(manifest.object, []);
}

function entriesOf(value: Value | undefined): [string | number, Value][] {
  return Array.isArray(value) ? [...value.entries()] : isFields(value) ? Object.entries(value) : [];
}

/** What tells an item of a list from the others, wherever it stands. */
export function itemName(item: Value | undefined): string | undefined {
  return ['name', 'username', 'user', 'id', 'key'].map((key) => stringAt(item, [key])).find(Boolean);
}

/** The path as it outlives edits: list items by their names, and a Secret's keys under `data`. */
export function stablePath(field: Field): string {
  if (isSecretData(field)) return formatPath(field.path.with(0, 'data'));
  let value: Value | undefined = field.manifest.object;
  const steps = field.path.map((step, index) => {
    value = childAt(value, step);
    if (typeof step === 'number') return `[${itemName(value) ?? ''}]`;
    return formatPath([step]).replace(/^(?!\[)/, index === 0 ? '' : '.');
  });
  return steps.join('');
}

/** Each manifest's counterpart in another render of the same inputs: by name, or else by order, as names can vary. */
export function counterparts(manifests: readonly Manifest[], others: readonly Manifest[]): Map<Manifest, Manifest> {
  const pairs = new Map<Manifest, Manifest>();
  const left = new Set(others);
  for (const keyOf of [(object: KubeObject) => JSON.stringify(identify(object)), ({ kind }: KubeObject) => kind]) {
    const candidates = groupBy([...left].reverse(), ({ object }) => keyOf(object));
    for (const manifest of manifests) {
      const other = pairs.has(manifest) ? undefined : candidates.get(keyOf(manifest.object))?.pop();
      if (other && left.delete(other)) pairs.set(manifest, other);
    }
  }
  return pairs;
}

export function differencesBetween(manifests: readonly Manifest[], others: readonly Manifest[]): Difference[] {
  const pairs = counterparts(manifests, others);
  const differences = manifests.flatMap((manifest) => {
    const compare = (value: Value | undefined, other: Value | undefined, path: Path): Difference[] => {
      if (isEqual(value, other)) return [];
      const children = entriesOf(value);
      const hasSameKeys =
        children.length === entriesOf(other).length && children.every(([key]) => childAt(other, key) !== undefined);
      if (children.length === 0 || !hasSameKeys) return [{ manifest, path, value, other }];
      return children.flatMap(([key, child]) => compare(child, childAt(other, key), [...path, key]));
    };
    return compare(manifest.object, pairs.get(manifest)?.object, []);
  });
  const [manifest] = manifests;
  const hasMore = manifest && others.length > pairs.size;
  return hasMore ? [...differences, { manifest, path: [], value: undefined, other: null }] : differences;
}

/** The manifests with these values in these fields. All else is shared. */
export function withValues(manifests: readonly Manifest[], edits: readonly (Field & { value: Value })[]): Manifest[] {
  const byManifest = groupBy(edits, ({ manifest }) => manifest);
  return manifests.map((manifest) => ({
    origin: manifest.origin,
    object: (byManifest.get(manifest) ?? []).reduce(
      (object, { path, value }) => withValueAt(object, path, value) as KubeObject,
      manifest.object,
    ),
  }));
}
