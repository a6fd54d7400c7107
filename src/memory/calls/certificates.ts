import { X509Certificate } from 'node:crypto';
import { attempt } from '../../support/attempt.ts';

export const DAY_MS = 86_400_000;

/** In a JSON or YAML file, the lines of a block are escaped or indented. */
const PEM_BLOCK = /-----BEGIN ([A-Z\d ]+)-----([^-]*)-----END \1-----/g;

export function toPem(label: string, base64: string): string {
  return `-----BEGIN ${label}-----\n${base64.replace(/.{1,64}/g, '$&\n')}-----END ${label}-----\n`;
}

/** Puts each certificate and key on one line, however it was laid out. */
export function collapsePem(text: string): string {
  if (!text.includes('-----BEGIN ')) return text;
  return text.replace(PEM_BLOCK, (_, label, body) => `<${label}:${body.replace(/\\[rn]|\s/g, '')}>`);
}

export function expandPem(collapsed: string): string | undefined {
  const [, label, body] = /^<([A-Z\d ]+):([\w+/=]+)>$/.exec(collapsed.trim()) ?? [];
  return label && body && toPem(label, body);
}

export function parseCertificate(pem: unknown): X509Certificate | undefined {
  return attempt(() => new X509Certificate(String(pem)));
}

export interface Lifetime {
  readonly notBefore: number;
  readonly notAfter: number;
}

export function lifetimeOf(pem: string | undefined): Lifetime | undefined {
  const certificate = pem === undefined ? undefined : parseCertificate(pem);
  return certificate && { notBefore: Date.parse(certificate.validFrom), notAfter: Date.parse(certificate.validTo) };
}

/** When a certificate that unflap may renew is renewed: with a third of its life left. */
export function renewalTime({ notBefore, notAfter }: Lifetime): number {
  return notAfter - (notAfter - notBefore) / 3;
}

/** When any other starts to fail renders: 30 days before its end, or with a third of a shorter life left. */
export function failureTime(lifetime: Lifetime): number {
  return Math.max(renewalTime(lifetime), lifetime.notAfter - 30 * DAY_MS);
}
