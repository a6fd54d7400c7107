import { generatedCertificates } from '../certificates.ts';
import type { Identity, Owner } from '../identity.ts';
import { DAY_MS, renewalTime } from '../policy.ts';
import type { Certificate, StateRecord } from '../stores/record.ts';

/** A record without its values. */
export interface Summary extends Identity, Owner {
  readonly values: number;
  readonly renders: number;
  readonly lastServed?: string;
  readonly movedTo?: Identity;
  /** Of the last render, the first to expire first. */
  readonly certificates: readonly { field: string; expires: string; rendersFailFrom: string; needsRenewal: boolean }[];
}

/** Without `warnDays`, the warning comes as long before renders fail as that is before the certificate ends. */
export function summarize(record: StateRecord, now: number, warnDays?: number): Summary {
  const { identity, owner, values, renders, movedTo } = record;
  const [last] = renders;
  const certificates =
    last?.certificates ??
    values.flatMap(({ kind, name, key, value }) => generatedCertificates(`${kind} ${name} ${key}`, value, ''));
  const warningTime = (certificate: Certificate): number => {
    const renewal = renewalTime(certificate);
    return warnDays === undefined
      ? 2 * renewal - certificate.notAfter
      : Math.min(renewal, certificate.notAfter - warnDays * DAY_MS);
  };
  return {
    ...identity,
    ...owner,
    values: values.length,
    renders: new Set(renders.map(({ inputs }) => inputs)).size,
    lastServed: last && new Date(last.servedAt).toISOString(),
    movedTo,
    certificates: certificates
      .toSorted((left, right) => left.notAfter - right.notAfter)
      .map((certificate) => ({
        field: certificate.field,
        expires: new Date(certificate.notAfter).toISOString(),
        rendersFailFrom: new Date(renewalTime(certificate)).toISOString(),
        needsRenewal: now >= warningTime(certificate),
      })),
  };
}
