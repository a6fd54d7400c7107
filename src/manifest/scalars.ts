import type { Scalar } from './value.ts';

// What an unquoted scalar means to go-yaml v2, which reads Argo CD's manifests.

const WORDS = new Map<string, Scalar>([
  ...spellings('y yes true on', true),
  ...spellings('n no false off', false),
  ...spellings('null ~', null),
  ['', null],
]);

function spellings(words: string, value: Scalar): [string, Scalar][] {
  return words
    .split(' ')
    .flatMap((word) => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)])
    .map((word) => [word, value]);
}

const INTEGER = /^([-+]?)(?:(0x[\da-f]+|0b[01]+|0o[0-7]+|[1-9]\d*)|(0[0-7]*))$/i;
const SIGN_AFTER_BINARY_PREFIX = /^0b([-+])(?=[01]+$)/;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
const FRACTION = /^\.\d+(?:_\d+)*(?:e[-+]?\d+(?:_\d+)*)?$/i;
const NOT_FINITE = /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const INT64_END = 2n ** 63n;

export function parseWord(text: string): Scalar | undefined {
  return text.length <= 5 ? WORDS.get(text) : undefined;
}

/** Digits, signs and the point are the only characters up to "9" that can start a number. */
export function mayBeNumber(text: string): boolean {
  return text.charCodeAt(0) <= 0x39;
}

export function parseInteger(text: string): number | bigint | undefined {
  const match = INTEGER.exec(text.replaceAll('_', '').replace(SIGN_AFTER_BINARY_PREFIX, '$10b'));
  const digits = match?.[2] ?? `0o${match?.[3]}`;
  // BigInt takes quadratic time, and no 64-bit integer is this long.
  if (!match || digits.length > 128) return undefined;
  const sign = match[1];
  const value = sign === '-' ? -BigInt(digits) : BigInt(digits);
  if (value < -INT64_END || value >= (sign ? INT64_END : 2n * INT64_END)) return undefined;
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function parseFloat64(text: string): number | undefined {
  if (NOT_FINITE.test(text)) return Number.NaN;
  const digits = text.replaceAll('_', '');
  const isFloat = text.startsWith('.') ? FRACTION.test(text) : FLOAT.test(digits);
  return isFloat && Number.isFinite(Number(digits)) ? Number(digits) : undefined;
}

/** Argo CD prints a float as JSON and reads that again, so a whole one ends up an integer. */
export function afterJson(float: number): number | bigint {
  return Number.isInteger(float) ? (parseInteger(String(float)) ?? float) : float;
}

/** A float used as a key is printed as Go's `%g` prints a float32. */
export function floatKey(float: number): string {
  const single = Math.fround(float);
  if (!Number.isFinite(single)) return single > 0 ? '.inf' : '-.inf';
  let digits = 1;
  while (Math.fround(Number(single.toPrecision(digits))) !== single) digits++;
  const shortest = Number(single.toPrecision(digits));
  const [mantissa, exponent] = shortest.toExponential().split('e');
  const power = Number(exponent);
  if (power >= -4 && power < 6) return Object.is(single, -0) ? '-0' : String(shortest);
  return `${mantissa}e${power < 0 ? '-' : '+'}${String(Math.abs(power)).padStart(2, '0')}`;
}
