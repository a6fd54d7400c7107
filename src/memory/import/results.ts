import { listAt, stringAt } from '../../manifest/path.ts';
import type { Value } from '../../manifest/value.ts';
import type { Part, Result } from '../../sources/intercept/call.ts';
import { collapsePem, expandPem, parseCertificate } from '../calls/certificates.ts';
import { BCRYPT_PREFIX, encryptAES, kindOf } from '../calls/functions.ts';
import type { AnsweredCall } from '../calls/run.ts';
import { fromBase64, isSecretData } from '../landings/fields.ts';
import type { Landing } from '../landings/landings.ts';
import type { PlacedCall } from '../landings/treatment.ts';
import { type Live, readAt } from './read-back.ts';

export interface ImportedResult {
  readonly result: Result;
  /** The parts that the live objects already show outside a Secret. */
  readonly shown: Part[];
  /** Where each part was read. */
  readonly from: Landing[];
}

/**
 * The call's result as the live objects have it. `args` are its real arguments, where those are known: a hash of
 * another password, or a certificate for other names, is not taken.
 */
export async function importedResult(
  { call, landings }: PlacedCall,
  live: Live,
  args: readonly Value[] | undefined,
): Promise<ImportedResult | undefined> {
  const found: ImportedResult = { result: {}, shown: [], from: [] };
  // A value that is alone in a Secret's key is the surest: nothing has escaped it, and it is what the workload uses.
  const rank = (at: Landing): number =>
    Number(!isSecretData(at)) + 2 * Number(at.route.some(({ lines }) => lines.join() !== '*'));
  for (const landing of landings
    .filter(({ isDerived }) => !isDerived)
    .sort((left, right) => rank(left) - rank(right))) {
    const { part } = landing;
    for (const text of live.textsOf(landing).flatMap((field) => toResult(call, readAt(landing, field)) ?? [])) {
      if (found.result[part] === undefined && (part === 'Key' || (await fits(call, text, args)))) {
        found.result[part] = text;
        found.from.push(landing);
      }
      if (found.result[part] === text && !isSecretData(landing)) found.shown.push(part);
    }
  }
  const lacksCertificate = landings.some(({ part }) => part === 'Cert') && !found.result.Cert;
  return found.from.length > 0 && !lacksCertificate ? found : undefined;
}

function toResult({ name }: AnsweredCall, text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  if (name.startsWith('gen')) return expandPem(text);
  return name === 'bcrypt' ? BCRYPT_PREFIX + text : text;
}

/** Whether the real function could have given this. */
export async function fits(call: AnsweredCall, text: string, args: readonly Value[] | undefined): Promise<boolean> {
  const [first, second] = args ?? [];
  switch (kindOf(call.name)) {
    case 'integer':
      return /^-?\d+$/.test(text) && Number(text) >= Number(call.args[0]) && Number(text) < Number(call.args[1]);
    case 'hash':
      return text.length === 60 && (!args || (await import('bcryptjs')).compareSync(String(first), text));
    case 'cipher':
      return (
        !args || text === encryptAES(String(first), String(second), Buffer.concat([Buffer.from(text, 'base64')], 16))
      );
    case 'authority':
    case 'certificate':
      return fitsCertificate(call, text, args);
    default:
      return call.name !== 'shuffle' || !args || [...text].sort().join() === [...String(first)].sort().join();
  }
}

function fitsCertificate({ name }: AnsweredCall, pem: string, args: readonly Value[] | undefined): boolean {
  const certificate = parseCertificate(pem);
  if (!certificate || !args) return certificate !== undefined;
  const names = (certificate.subjectAltName ?? '').split(', ');
  const wanted = name.startsWith('genCA') ? [] : listAt([...args], [2]).map((host) => `DNS:${host}`);
  const addresses = name.startsWith('genCA') ? [] : listAt([...args], [1]).map(String);
  const authority = parseCertificate(stringAt([...args], [4, 'Cert']));
  return (
    (certificate.toLegacyObject().subject?.CN ?? '') === args[0] &&
    names.filter(Boolean).length === wanted.length + addresses.length &&
    wanted.every((host) => names.includes(host)) &&
    addresses.every((address) => certificate.checkIP(address)) &&
    (!authority || certificate.verify(authority.publicKey))
  );
}

/** Whether the live field could hold the value under another wording: it is there, and has not merely gained lines. */
export function mayHoldValue(landing: Landing, live: Live): boolean {
  const step = landing.route.find(({ lines }) => lines.join() !== '*');
  if (!step || landing.isDerived) return false;
  return live.textsOf(landing).some((field) => {
    const text = landing.route.slice(0, landing.route.indexOf(step)).reduce((layer) => fromBase64(layer) ?? '', field);
    const lines = collapsePem(text).split('\n');
    const lacking = (among: readonly string[], others: readonly string[]): number =>
      among.filter((line) => !others.includes(line)).length;
    return readAt(landing, field) === undefined && lacking(lines, step.lines) >= lacking(step.lines, lines);
  });
}
