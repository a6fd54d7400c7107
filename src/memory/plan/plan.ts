import { toJson } from '../../manifest/write.ts';
import type { Part, Result } from '../../sources/intercept/call.ts';
import { digest } from '../../support/digest.ts';
import { givenKey, imitate, vary } from '../calls/functions.ts';
import type { KeyedCall } from '../calls/run.ts';
import type { Renewal, Version } from '../stores/record.ts';

/** What one call is answered with. */
export type Role =
  /** `copy` tells apart the calls that share a version. */
  | { readonly treatment: 'kept'; readonly version: Version; readonly copy: number }
  | { readonly treatment: 'renewed'; readonly isSecret: boolean }
  /** `siblings` changes when a kept value of the same site is replaced, so that a checksum of its template does too. */
  | { readonly treatment: 'unused'; readonly siblings: string };

/** The roles by their calls' keys. A call without one is yet to be placed. */
export interface Plan {
  readonly roles: ReadonlyMap<string, Role>;
  readonly renewal: Renewal;
}

/** For a version that Helm's real function is still to make. */
export function isUnmade(version: Version): boolean {
  return !version.isImported && Object.keys(version.result).length === 0;
}

/** A fake result. It reveals nothing of the real one, and changes only when the real one does. */
export function standInOf(call: KeyedCall, { roles }: Plan): Result {
  const role = roles.get(call.key);
  if (role?.treatment === 'kept') return imitate(call, `${role.version.id} ${role.copy}`, role.version.length);
  if (role?.treatment === 'unused') return imitate(call, digest([call.site.id, toJson(call.args), role.siblings]));
  return imitate(call, call.key);
}

/** Undefined where Helm is to make it. */
export function realResultOf(call: KeyedCall, plan: Plan): Result | undefined {
  const role = plan.roles.get(call.key);
  const standIn = standInOf(call, plan);
  if (role?.treatment === 'renewed') {
    const { seed, time, imported } = plan.renewal;
    const value = imported[call.key] ?? (call.name === 'now' ? time : undefined);
    return value === undefined ? imitate(call, `${seed} ${call.key}`) : { value };
  }
  if (role?.treatment !== 'kept') return vary(call, standIn);
  const Key = givenKey(call);
  return isUnmade(role.version) ? undefined : { ...standIn, ...role.version.result, ...(Key && { Key }) };
}

/** The real result as far as Argo CD may show it, and otherwise its stand-in. */
export function shownResultOf(call: KeyedCall, plan: Plan): Result {
  const parts = shownParts(plan.roles.get(call.key));
  const real = parts.length > 0 ? realResultOf(call, plan) : undefined;
  return { ...standInOf(call, plan), ...Object.fromEntries(parts.map((part) => [part, real?.[part]])) };
}

export function shownParts(role: Role | undefined): readonly Part[] {
  if (role?.treatment === 'kept') return role.version.shown;
  return role?.treatment === 'renewed' && !role.isSecret ? ['value'] : [];
}

/** The plan with ids in place of values, so it can be cached. Plans with equal outlines give equal answers. */
export function outlineOf({ roles }: Plan): string {
  const outline = (role: Role): unknown =>
    role.treatment === 'kept' ? { ...role, version: role.version.id, shown: role.version.shown.toSorted() } : role;
  return JSON.stringify(
    [...roles].sort(([left], [right]) => (left < right ? -1 : 1)).map(([key, role]) => [key, outline(role)]),
  );
}

/** The roles of an earlier render, as a first guess at this one's. */
export function rolesFrom(outline: string | undefined, versions: readonly Version[]): Map<string, Role> {
  const entries: [string, Role & { version?: unknown }][] = JSON.parse(outline ?? '[]');
  return new Map(
    entries.flatMap(([key, role]): [string, Role][] => {
      if (role.treatment !== 'kept') return [[key, role]];
      const version = versions.find(({ id }) => id === String(role.version));
      return version ? [[key, { treatment: 'kept', version, copy: role.copy }]] : [];
    }),
  );
}
