import { createCipheriv, createHash, createPrivateKey, randomBytes } from 'node:crypto';
import type { Call, Result, VaryingFunction } from '../../sources/intercept/call.ts';
import { attempt } from '../../support/attempt.ts';
import { toPem } from './certificates.ts';

/** Functions of one kind can take over each other's values. */
export type Kind = 'text' | 'integer' | 'time' | 'hash' | 'cipher' | 'key' | 'authority' | 'certificate';

export function kindOf(name: VaryingFunction): Kind {
  if (name.startsWith('genCA')) return 'authority';
  if (name.startsWith('genS')) return 'certificate';
  return OTHER_KINDS[name] ?? 'text';
}

const OTHER_KINDS: Partial<Record<VaryingFunction, Kind>> = {
  randInt: 'integer',
  now: 'time',
  bcrypt: 'hash',
  encryptAES: 'cipher',
  genPrivateKey: 'key',
};

/** How unlikely it is that text holds this by chance. */
export function bitsOf(result: string): number {
  return result.length * (/^\d*$/.test(result) ? 3.3 : 4.7);
}

/** Whether a search for this result finds only the places that it has filled. */
export function isRecognizable(result: string, { name }: Call): boolean {
  return !['time', 'integer'].includes(kindOf(name)) && bitsOf(result) >= 23;
}

export const BCRYPT_PREFIX = '$2a$10$';
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const DIGITS = '0123456789';
/** They differ in every part of a date and a time. */
const STAND_IN_TIMES = ['2025-02-03T04:05:06.007Z', '2026-07-18T21:38:49.512Z'];
/** An Ed25519 key and certificate in DER, without the 32 bytes of key and 64 of signature. Go can parse them. */
const KEY_START = '302e020100300506032b657004220420';
const NAME = '30133111300f06035504030c087374616e642d696e';
const VALIDITY = '301e170d3235303130313030303030305a170d3335303130313030303030305a';
const CERTIFICATE_START = `3081cd308180020101300506032b6570${NAME}${VALIDITY}${NAME}302a300506032b6570032100`;
const SIGNATURE_START = '300506032b6570034100';

/** A result that looks like the call's own, and follows from the seed alone. `length` replaces the count of a `rand`. */
export function imitate({ name, args }: Call, seed: string, length = Number(args[0])): Result {
  const bytes = (count: number, purpose = ''): Buffer =>
    createHash('shake256', { outputLength: Math.max(1, count) })
      .update(seed + purpose)
      .digest()
      .subarray(0, count);
  const text = (alphabet: string, count = length || 0): string =>
    Array.from(bytes(Math.max(0, count)), (byte) => alphabet[byte % alphabet.length]).join('');
  const hex = (count: number, purpose: string): string => bytes(count, purpose).toString('hex');
  const key = (): string => toPem('PRIVATE KEY', Buffer.from(KEY_START + hex(32, 'key'), 'hex').toString('base64'));

  switch (name) {
    case 'randAlphaNum':
    case 'randAscii':
      return { value: text(LETTERS + DIGITS) };
    case 'randAlpha':
      return { value: text(LETTERS) };
    case 'randNumeric':
      // A leading zero would make YAML read another number.
      return { value: text(DIGITS).replace(/^0/, '1') };
    case 'randBytes':
      return { value: bytes(length || 0).toString('base64') };
    case 'randInt':
      return { value: String(Number(args[0]) + (bytes(6).readUIntBE(0, 6) % (Number(args[1]) - Number(args[0])))) };
    case 'uuidv4':
      return { value: hex(16, '').replace(/(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-a$4-') };
    case 'shuffle': {
      const characters = [...String(args[0])];
      const ranks = bytes(2 * characters.length);
      const ranked = characters.map((character, index) => ({ character, rank: ranks.readUInt16BE(2 * index) }));
      return {
        value: ranked
          .sort((a, b) => a.rank - b.rank)
          .map(({ character }) => character)
          .join(''),
      };
    }
    case 'now':
      return { value: STAND_IN_TIMES[0] };
    case 'bcrypt':
      return { value: BCRYPT_PREFIX + text(LETTERS + DIGITS, 53) };
    case 'encryptAES':
      return { value: encryptAES(String(args[0]), String(args[1]), bytes(16)) };
    case 'genPrivateKey':
      return { value: key() };
    default: {
      const der = Buffer.from(CERTIFICATE_START + hex(32, 'public') + SIGNATURE_START + hex(64, 'signature'), 'hex');
      return { Cert: toPem('CERTIFICATE', der.toString('base64')), Key: givenKey({ name, args }) ?? key() };
    }
  }
}

/** Another result than `standIn`, in each character if it can be. With no seed, nobody can foresee it. */
export function vary(call: Call, standIn: Result, seed = randomBytes(16).toString('hex')): Result {
  if (call.name === 'now') return { value: STAND_IN_TIMES[1] };
  const { value = '' } = standIn;
  if (call.isSeries) return { value: `${value} ${imitate(call, seed).value}` };
  if (call.name === 'randInt') {
    return { value: String(Number(value) + 1 < Number(call.args[1]) ? Number(value) + 1 : call.args[0]) };
  }
  const other = imitate(call, seed);
  if (!/^rand(?:Al|As|Nu)/.test(call.name)) return other;
  const spare = call.name === 'randNumeric' ? '12' : 'ab';
  const differing = (character: string, at: number): string =>
    [character, ...spare].find((candidate) => candidate.toLowerCase() !== value[at]?.toLowerCase()) ?? character;
  return { value: [...(other.value ?? '')].map(differing).join('') };
}

/** A `gen...WithKey` gives back the key that it was given, as Sprig writes it. That key is never stored. */
export function givenKey({ name, args }: Pick<Call, 'name' | 'args'>): string | undefined {
  const key = name.endsWith('WithKey') ? attempt(() => createPrivateKey(String(args.at(-1)))) : undefined;
  const type = key?.asymmetricKeyType === 'rsa' ? 'pkcs1' : key?.asymmetricKeyType === 'ec' ? 'sec1' : 'pkcs8';
  return key?.export({ type, format: 'pem' }).toString();
}

/** As Sprig does it. */
export function encryptAES(password: string, text: string, vector: Buffer): string {
  const cipher = createCipheriv('aes-256-cbc', Buffer.concat([Buffer.from(password)], 32), vector);
  return text && Buffer.concat([vector, cipher.update(text), cipher.final()]).toString('base64');
}
