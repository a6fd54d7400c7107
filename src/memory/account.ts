import { identify } from '../manifest/identity.ts';
import type { ChangingField } from '../rules/evaluation.ts';
import { failureTime, renewalTime } from './calls/certificates.ts';
import { counterparts, differencesBetween, type Field, isChecksum } from './landings/fields.ts';
import { describe, type Landing } from './landings/landings.ts';
import type { Assignment } from './plan/versions.ts';
import type { Replay } from './replay.ts';

/** What a render did with generated values. It names fields, and holds no value. */
export interface Account {
  /** The fields that got their first value, and those that got another. */
  readonly generated: readonly string[];
  readonly renewed: readonly string[];
  readonly certificates: readonly { readonly field: string; readonly notAfter: number }[];
}

export function accountOf({ settled }: Replay): Account {
  const assignments = settled?.decision.assignments ?? [];
  const fieldsOf = ({ placed }: Assignment): string[] => placed.landings.map(describe);
  const made = assignments.filter(({ origin }) => origin === 'made');
  return {
    generated: [...new Set(made.filter(({ value }) => !value).flatMap(fieldsOf))],
    renewed: [...new Set(made.filter(({ value }) => value).flatMap(fieldsOf))],
    certificates: assignments.flatMap(({ placed, version: { certificate } }) => {
      const landing = placed.landings.find(({ part }) => part === 'Cert');
      return certificate && landing ? { field: describe(landing), notAfter: certificate.notAfter } : [];
    }),
  };
}

/** When the output stops being right, because a certificate is due. */
export function dueTime({ settled }: Replay): number | undefined {
  const certificates = settled?.decision.assignments.flatMap(({ version }) => version.certificate ?? []) ?? [];
  const times = certificates.map((certificate) => (certificate.renewsItself ? renewalTime : failureTime)(certificate));
  return times.length > 0 ? Math.min(...times) : undefined;
}

/** The fields that a native render changes each time. */
export function changingFieldsOf({ manifests, round, settled, ordered = [] }: Replay): ChangingField[] {
  const served = counterparts(round.standIns.manifests, manifests);
  const fields = new Map<string, ChangingField>();
  const add = ({ manifest, path }: Field, treatment: ChangingField['treatment'], hasLiveValue = false): void => {
    const { object, origin } = served.get(manifest) ?? manifest;
    const key = JSON.stringify([identify(object), path]);
    if (!fields.has(key)) fields.set(key, { object: identify(object), origin, path, treatment, hasLiveValue });
  };
  const made = new Set(
    settled?.decision.assignments.flatMap(({ origin, placed }) =>
      origin === 'made' ? placed.landings.filter(({ isDerived }) => !isDerived) : [],
    ),
  );
  for (const { treatment, landings } of settled?.survey.calls ?? []) {
    const isRead = (landing: Landing): boolean =>
      treatment === 'kept' && settled?.live !== undefined && !made.has(landing);
    for (const landing of landings) add(landing, treatment === 'kept' ? 'kept' : 'renewed', isRead(landing));
  }
  for (const at of differencesBetween(round.standIns.manifests, round.real.manifests))
    add(at, isChecksum(at) ? 'checksum' : 'renewed');
  for (const at of ordered) add(at, isChecksum(at) ? 'checksum' : 'sorted');
  return [...fields.values()];
}
