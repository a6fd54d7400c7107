import { childAt, listAt, type Path, stringAt, valueAt } from '../manifest/path.ts';
import { type Fields, isFields, isZero, type KubeObject, type Value } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import { LAST_APPLIED } from '../rules/last-applied.ts';
import { attempt } from '../support/attempt.ts';
import { once } from '../support/cached.ts';

const LAST_APPLIED_PATH: Path = ['metadata', 'annotations', LAST_APPLIED];
const ARGO_CD = 'argocd-controller';
const SYNC = /^(?:argocd-(?:application-)?controller|helm|before-first-apply)$/;
/** Tools through which people edit, Argo CD's own UI among them. */
const PERSON = /^(?:kubectl.*|oc|k9s|argocd-server)$/;

export interface Manager {
  readonly name: string;
  /** Only a controller will write its value again. */
  readonly role: 'sync' | 'person' | 'controller';
  /** Argo CD's server-side apply. */
  readonly isArgoCdApply: boolean;
  /** Its managedFields entry lists this exact field, and not just a parent of it. */
  readonly namesField: boolean;
}

/** Returns a function that lists the field managers of a live path, in the order of managedFields. */
export function ownersOf(live: KubeObject): (path: Path) => Manager[] {
  const managers = once(() =>
    managedFieldsOf(live).map((entry) => {
      const name = stringAt(entry, ['manager']) ?? '';
      const owned = ownedPart(live, childAt(entry, 'fieldsV1'));
      const syncs = SYNC.test(name) || valueAt(owned, LAST_APPLIED_PATH) !== undefined;
      const role = syncs ? 'sync' : PERSON.test(name) ? 'person' : 'controller';
      return { name, owned, role, isArgoCdApply: isArgoCdApply(entry) } as const;
    }),
  );
  return (path) =>
    managers()
      .filter(({ owned }) => covers(owned, path))
      .map(({ owned, ...manager }) => ({ ...manager, namesField: valueAt(owned, path) != null }));
}

export function managedFieldsOf(live: KubeObject): readonly Value[] {
  return listAt(live, ['metadata', 'managedFields']);
}

function isArgoCdApply(entry: Value): boolean {
  return childAt(entry, 'manager') === ARGO_CD && childAt(entry, 'operation') === 'Apply';
}

/** What the last client-side sync applied. */
export function lastApplied(live: KubeObject): Fields | undefined {
  const applied = parseJson(stringAt(live, LAST_APPLIED_PATH));
  return isFields(applied) ? applied : undefined;
}

/** What the last server-side sync applied. Only the fields are known, each with `true`. */
export function appliedFields(live: KubeObject): Fields | undefined {
  const applied = ownedPart(live, childAt(managedFieldsOf(live).find(isArgoCdApply), 'fieldsV1'));
  return isFields(applied) ? applied : undefined;
}

/**
 * The fields that a `fieldsV1` set lists, with list items in the live order. A field that the API server dropped is
 * still listed.
 */
function ownedPart(live: Value | undefined, set: Value | undefined): Value | undefined {
  if (!isFields(set)) return undefined;
  if (isZero(set)) return true;
  if (Array.isArray(live)) return ownedItems(live, set);
  const fields = Object.keys(set).filter((member) => member.startsWith('f:'));
  const parts = fields.map((member) => [member.slice(2), ownedPart(childAt(live, member.slice(2)), set[member])]);
  return Object.fromEntries(parts.filter(([, part]) => part !== undefined));
}

/** A member is `k:` and an item's keys, or `v:` and its value. An item that is not owned is `null`. */
function ownedItems(live: readonly Value[], set: Fields): Value[] {
  const members = Object.keys(set).filter((member) => /^[kv]:/.test(member));
  const first = parseJson(members[0]?.slice(2));
  const keys = isFields(first) ? Object.keys(first) : undefined;
  const identityOf = (item: Value = null): string => toJson(keys?.map((key) => childAt(item, key)) ?? [item]);
  const sets = new Map(members.map((member) => [identityOf(parseJson(member.slice(2))), set[member]]));
  return live.map((item) => {
    const part = ownedPart(item, sets.get(identityOf(item)));
    if (part === undefined || !keys) return part === undefined ? null : item;
    return { ...(isFields(part) && part), ...Object.fromEntries(keys.map((key) => [key, childAt(item, key) ?? null])) };
  });
}

/** `true` means that the manager owns the value and everything in it. */
function covers(owned: Value | undefined, path: Path): boolean {
  return path.reduce((part, key) => (part === true ? part : childAt(part, key)), owned) != null;
}

function parseJson(text = ''): Value | undefined {
  return text ? attempt(() => JSON.parse(text)) : undefined;
}
