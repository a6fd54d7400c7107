import { toJson } from '../../manifest/write.ts';
import type { Part } from '../../sources/intercept/call.ts';
import { digest } from '../../support/digest.ts';
import { groupBy } from '../../support/group-by.ts';
import { failureTime, lifetimeOf } from '../calls/certificates.ts';
import { mayHoldValue } from '../import/results.ts';
import { isSecretData } from '../landings/fields.ts';
import { describe } from '../landings/landings.ts';
import type { PlacedCall } from '../landings/treatment.ts';
import type { Problem } from '../problems.ts';
import type { Permit, StateRecord } from '../stores/record.ts';
import { type Claim, claimPlaces } from './pairing.ts';
import { isUnmade, type Role } from './plan.ts';
import { previewedValues, updatedValues } from './update.ts';
import { type Assignment, assignVersions, type Circumstances, isTrustedOnlyHere, renewsItself } from './versions.ts';

export interface Decision {
  readonly roles: ReadonlyMap<string, Role>;
  readonly assignments: readonly Assignment[];
  /** With any of these, the render must fail. */
  readonly problems: readonly Problem[];
  /** The record's values and permits, once this render is served. */
  readonly update: Pick<StateRecord, 'values' | 'permits'>;
}

/** What each call is to be answered with, given where it lands. `objects` are the names of all that the render has. */
export async function decide(
  calls: readonly PlacedCall[],
  objects: ReadonlySet<string>,
  circumstances: Circumstances,
): Promise<Decision> {
  const { record, live } = circumstances;
  const used = new Set<Permit>();
  const permitOf = (field: string, choices: readonly Permit['to'][]): Permit['to'] | undefined => {
    const permit = record.permits.find((candidate) => candidate.field === field && choices.includes(candidate.to));
    if (permit) used.add(permit);
    return permit?.to;
  };

  const kept = calls.filter(({ treatment }) => treatment === 'kept');
  const { claims, doubts } = claimPlaces(kept, record, circumstances.request.origin, permitOf);
  const problems: Problem[] = doubts.map((field) => ({ kind: 'doubt', field }));
  const claimsByCall = groupBy(claims, ({ placed }) => placed);
  const values = new Map(
    kept.map((placed) => {
      const [claim, rival] = bestClaims(claimsByCall.get(placed) ?? [], claims);
      const field = rival && describe(rival.place);
      if (field && !permitOf(field, ['renew'])) problems.push({ kind: 'merged', field });
      return [placed, claim?.value];
    }),
  );

  const assigned = await assignVersions(values, circumstances);
  const assignments = assigned.map((assignment): Assignment => {
    const { placed, version, origin, replaced } = assignment;
    const field = describe(placed.landings[0] ?? placed.feeds[0] ?? { object: '', field: '' });
    const inputs = assigned.filter((input) => placed.inputs.includes(input.placed.call));
    const lifetime = lifetimeOf(version.result.Cert);
    const certificate = lifetime && { ...lifetime, renewsItself: renewsItself(placed, inputs) };
    if (certificate && !certificate.renewsItself && Date.now() >= failureTime(certificate)) {
      problems.push({ kind: 'expiry', field, notAfter: certificate.notAfter });
    }
    // An import may lack the authority's own key, or a separate key that the chart passes to it.
    const hadCertificate = [replaced, ...(assignment.value?.versions ?? [])].some((old) => old?.result.Cert);
    const losesAuthority =
      hadCertificate && placed.feeds.length > 0 && [assignment, ...inputs].some((each) => each.replaced?.isImported);
    if (losesAuthority && !isTrustedOnlyHere(placed)) problems.push({ kind: 'keyless', field });
    const unread =
      live && origin === 'made' && !assignment.value && placed.landings.find((at) => mayHoldValue(at, live));
    if (unread && !permitOf(describe(unread), ['renew'])) problems.push({ kind: 'unread', field: describe(unread) });

    const shown = new Set(version.shown);
    for (const landing of isUnmade(version) ? [] : placed.landings.filter((at) => !isSecretData(at))) {
      if (mayShow(assignment, landing.part, record) || permitOf(describe(landing), ['show'])) shown.add(landing.part);
      else problems.push({ kind: 'exposure', field: describe(landing) });
    }
    return { ...assignment, version: { ...version, shown: [...shown], certificate } };
  });

  const permits = record.permits.filter((permit) => !used.has(permit));
  const { preview, origin } = circumstances.request;
  const update = {
    values:
      preview === undefined
        ? updatedValues(
            record,
            assignments,
            claimsByCall,
            (place) => objects.has(place.object) || place.origin === origin,
          )
        : previewedValues(record, assignments, claimsByCall, preview),
    permits,
  };
  return { roles: rolesOf(calls, assignments, record.salt), assignments, problems, update };
}

/**
 * A call's places can belong to several values, as when an edit gives a client the administrator's password. Its own
 * is the one in a Secret that no other call claims. More than one is left only if nothing tells.
 */
function bestClaims(own: readonly Claim[], all: readonly Claim[]): Claim[] {
  const isUncontested = ({ value, placed }: Claim): boolean =>
    all.every((other) => other.value !== value || other.placed === placed);
  const isOwnSecret = ({ landing, placed }: Claim): boolean =>
    isSecretData(landing) && placed.landings.includes(landing);
  let claims = own.filter(({ value }) => value);
  for (const prefers of [isUncontested, isOwnSecret]) if (claims.some(prefers)) claims = claims.filter(prefers);
  return [...groupBy(claims, ({ value }) => toJson(value?.versions[0]?.result)).values()].flatMap(
    ([first]) => first ?? [],
  );
}

/** A branch can be rendered by people who may not read Secrets, so a value stays as hidden as it was when it was made. */
function mayShow({ version, origin }: Assignment, part: Part, { imported }: StateRecord): boolean {
  if (version.shown.includes(part) || (origin === 'imported' && imported?.isTrusted)) return true;
  return !version.revealing.includes(part) && (origin === 'made' || part === 'Cert');
}

function rolesOf(calls: readonly PlacedCall[], assignments: readonly Assignment[], salt: string): Map<string, Role> {
  const roles = new Map<string, Role>();
  for (const sharing of groupBy(assignments, ({ version }) => version.id).values()) {
    for (const [copy, { placed, version }] of sharing.entries())
      roles.set(placed.call.key, { treatment: 'kept', version, copy });
  }
  const bySite = groupBy(assignments, ({ placed }) => placed.call.site.id);
  for (const { call, treatment, landings } of calls) {
    if (treatment === 'renewed')
      roles.set(call.key, { treatment, isSecret: landings.length > 0 && landings.every(isSecretData) });
    if (treatment !== 'unused') continue;
    const siblings = bySite.get(call.site.id)?.flatMap(({ version }) => (version.isReplacement ? version.id : []));
    roles.set(call.key, { treatment, siblings: siblings ? digest([salt, ...siblings.sort()]) : '' });
  }
  return roles;
}
