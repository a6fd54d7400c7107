import type { Value } from '../../manifest/value.ts';
import { belongsTo, certificatesIn, pemBlocksIn } from '../certificates.ts';
import { type Field, formatField, isChecksum } from '../compare/spots.ts';
import { readable } from '../compare/text.ts';
import { generatedFields, readSnapshot } from '../snapshot.ts';
import type { Ledger } from '../stores/ledger.ts';
import { nothingRemembered } from './find.ts';

interface Renewal {
  readonly certificates: number;
  /** The other generated fields that change when the certificates do. */
  readonly passwords: readonly string[];
  readonly isDone: boolean;
}

export async function forget(ledger: Ledger): Promise<void> {
  if (!(await ledger.exists())) throw nothingRemembered(ledger.identity);
  await ledger.erase();
}

/** Drops certificates, their keys and the renders that hold them. Where that changes a password, only if allowed. */
export function forgetCertificates(ledger: Ledger, mayChangePasswords: boolean): Promise<Renewal> {
  return ledger.update<Renewal>(async (record) => {
    if (!record) throw nothingRemembered(ledger.identity);
    const last = record.renders.find(({ certificates }) => certificates.length > 0);
    const fields = last ? generatedFields(readSnapshot(await ledger.loadSnapshot(last.snapshot))) : [];
    const certificates = [...record.values, ...fields].flatMap(({ value }) => certificatesIn(value));
    // A private key without a certificate, such as one that signs tokens, is like a password.
    const isRenewed = (block: string): boolean => certificates.some((certificate) => belongsTo(certificate, block));
    const values = record.values.filter(({ value }) => !pemBlocksIn(value).some(isRenewed));

    const holdsPassword = ({ path, value }: Field): boolean => !isChecksum(path, value) && !holdsOnly(value, isRenewed);
    const changes = (field: Field): boolean =>
      last?.unheld.includes(formatField(field)) || pemBlocksIn(field.value).some(isRenewed);
    const passwords = fields.filter((field) => holdsPassword(field) && changes(field)).map(formatField);
    const isDone = passwords.length === 0 || mayChangePasswords;
    const renders = record.renders.filter((render) => render.certificates.length === 0);
    return {
      record: isDone ? { ...record, values, renders } : record,
      result: { certificates: new Set(certificates.map(String)).size, passwords, isDone },
    };
  });
}

function holdsOnly(value: Value, isRenewed: (block: string) => boolean): boolean {
  const rest = pemBlocksIn(value)
    .filter(isRenewed)
    .reduce((text, block) => text.replace(block, ''), readable(value));
  return rest.trim() === '';
}
