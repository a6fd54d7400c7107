import { formatId, identify } from '../../manifest/identity.ts';
import { formatPath } from '../../manifest/path.ts';
import { collapsePem, DAY_MS, expandPem, failureTime, type Lifetime, lifetimeOf } from '../calls/certificates.ts';
import type { Identity } from '../identity.ts';
import { unpackImport } from '../import/pack.ts';
import { fromBase64, visitFields } from '../landings/fields.ts';
import { describe } from '../landings/landings.ts';
import type { StateRecord } from '../stores/record.ts';

/** A record without its values. */
export interface Summary extends Identity {
  readonly project: string;
  readonly repo: string;
  readonly values: number;
  /** Imported objects are waiting for the next render. */
  readonly isImportPending: boolean;
  readonly movedTo?: Identity;
  /** The first to expire comes first. One that renews itself fails no render. */
  readonly certificates: readonly { field: string; expires: string; rendersFailFrom?: string; needsRenewal: boolean }[];
}

type Certificate = Lifetime & { readonly field: string; readonly renewsItself?: boolean };

/** Without `warnDays`, the warning comes as long before renders fail as that is before the certificate ends. */
export function summarize(record: StateRecord, now: number, warnDays?: number): Summary {
  const { identity, owner, values, imported, movedTo } = record;
  const kept = values.flatMap(({ places, versions: [version] }): Certificate[] => {
    const place = places.find(({ isCurrent, role }) => isCurrent && !role.includes('input') && role.endsWith('Cert'));
    return place && version?.certificate ? [{ ...version.certificate, field: describe(place) }] : [];
  });
  const warningTime = (certificate: Certificate): number => {
    const failure = failureTime(certificate);
    // Past this point no render has renewed it, so the Application is not being rendered or synced.
    if (certificate.renewsItself) return certificate.notAfter - (certificate.notAfter - failure) / 2;
    return warnDays === undefined
      ? 2 * failure - certificate.notAfter
      : Math.min(failure, certificate.notAfter - warnDays * DAY_MS);
  };
  return {
    ...identity,
    project: owner.project,
    repo: owner.repo,
    values: values.filter(({ versions }) => versions.some(({ preview }) => !preview)).length,
    isImportPending: imported?.isNew === true,
    movedTo,
    certificates: [...kept, ...(imported?.isNew && !imported.skipsCertificates ? certificatesIn(imported.objects) : [])]
      .sort((left, right) => left.notAfter - right.notAfter)
      .map((certificate) => ({
        field: certificate.field,
        expires: new Date(certificate.notAfter).toISOString(),
        rendersFailFrom: certificate.renewsItself ? undefined : new Date(failureTime(certificate)).toISOString(),
        needsRenewal: now >= warningTime(certificate),
      })),
  };
}

function certificatesIn(objects: string): Certificate[] {
  const certificates: Certificate[] = [];
  for (const manifest of unpackImport(objects).filter(({ object }) => object.kind === 'Secret')) {
    visitFields(manifest, (path, value) => {
      const lifetime = lifetimeOf(expandPem(collapsePem(fromBase64(String(value)) ?? '').split('\n')[0] ?? ''));
      if (lifetime)
        certificates.push({ ...lifetime, field: `${formatId(identify(manifest.object))} ${formatPath(path)}` });
    });
  }
  return certificates;
}
