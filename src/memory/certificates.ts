import { createPrivateKey, X509Certificate } from 'node:crypto';
import type { Value } from '../manifest/value.ts';
import { attempt } from '../support/attempt.ts';
import { PEM, textOf } from './compare/text.ts';
import type { Certificate } from './stores/record.ts';

const BASE64_RUN = /[A-Za-z\d+/]{100,}={0,2}/g;

/** Certificates and keys, also those inside a file, and under any layers of base64. */
export function pemBlocksIn(value: Value): string[] {
  const text = textOf(value);
  const decoded = (text.match(BASE64_RUN) ?? ([] as string[])).map((run) => Buffer.from(run, 'base64').toString());
  return [...(text.match(new RegExp(PEM, 'g')) ?? []), ...decoded.flatMap(pemBlocksIn)];
}

export function certificatesIn(value: Value): X509Certificate[] {
  return pemBlocksIn(value).flatMap((block) => attempt(() => new X509Certificate(unindented(block))) ?? []);
}

/** Whether the block is this certificate or its private key. */
export function belongsTo(certificate: X509Certificate, block: string): boolean {
  const isKey = attempt(() => certificate.checkPrivateKey(createPrivateKey(unindented(block))));
  return isKey ?? certificatesIn(block).some(({ raw }) => raw.equals(certificate.raw));
}

/** Those that `twin`, another render of the field, has too are the user's own. */
export function generatedCertificates(field: string, value: Value, twin: Value): Certificate[] {
  const own = new Set(certificatesIn(twin).map(String));
  return certificatesIn(value)
    .filter((certificate) => !own.has(String(certificate)))
    .map(({ validFrom, validTo }) => ({ field, notBefore: Date.parse(validFrom), notAfter: Date.parse(validTo) }));
}

/** In a JSON or YAML file, the lines of a block are escaped or indented. */
function unindented(block: string): string {
  return block.replace(/(?:\\[rn]|\n)+ */g, '\n');
}
