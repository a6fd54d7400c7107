import type { Value } from '../manifest/value.ts';

// Parses and prints Kubernetes' resource.Quantity. Amounts are in billionths.

const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const QUANTITY = /^([-+]?)(\d{0,64})(?:\.(\d{0,64}))?(?:([KMGTPE]i)|[eE]([-+]?\d{1,2})|([numkMGTPE]?))$/;
const ONE = 10n ** 9n;
const LARGEST = (2n ** 63n - 1n) * ONE;

/**
 * The text that the API server stores for a quantity, or `undefined` if the value is not a quantity.
 * With `milli` it is first rounded up to thousandths, as requests and limits are.
 */
export function canonicalQuantity(value: Value, milli = false): string | undefined {
  if (typeof value === 'object' || typeof value === 'boolean') return undefined;
  const text = String(value).trim();
  const [, sign, whole = '', fraction = '', binary, exponent, decimal = ''] = QUANTITY.exec(text) ?? [];
  if (!whole && !fraction) return undefined;

  const digits = (whole.replace(/^0+/, '') || '0') + fraction;
  const power = (exponent ? Number(exponent) : 3 * DECIMAL_SUFFIXES.indexOf(decimal) - 9) - fraction.length;
  const binaryPower = BINARY_SUFFIXES.indexOf(binary ?? '');
  const exact = scaleUp(BigInt(digits) * 1024n ** BigInt(binaryPower), power + 9);
  // Past 63 bits Go caps a binary amount, and may drop the suffix of another: a mistake, best left visible.
  if (exact > LARGEST) return undefined;
  const amount = milli ? scaleUp(scaleUp(exact, -6), 6) : exact;

  // Go keeps the text when a quick look says that it is canonical, even for `1.500` or `+1`.
  const looksCanonical = binary
    ? !fraction && digits.length + 3 * binaryPower <= 14 && BigInt(digits) % 8n !== 0n
    : digits.length <= 18 && power >= -9 && power % 3 === 0 && !/^0|000$/.test(digits);
  if (looksCanonical && amount === exact) return text;
  if (amount === 0n) return '0';

  const isBinary = binary !== undefined && amount >= 1024n * ONE && amount % ONE === 0n;
  return (
    (sign === '-' ? '-' : '') + (isBinary ? formatBinary(amount / ONE) : formatDecimal(amount, exponent !== undefined))
  );
}

/** Multiplies by a power of ten, rounding up. */
function scaleUp(amount: bigint, power: number): bigint {
  const factor = 10n ** BigInt(Math.abs(power));
  return power >= 0 ? amount * factor : (amount + factor - 1n) / factor;
}

function factorOut(amount: bigint, base: bigint): [rest: bigint, times: number] {
  let [rest, times] = [amount, 0];
  for (; rest % base === 0n; times++) rest /= base;
  return [rest, times];
}

function formatBinary(amount: bigint): string {
  const [rest, times] = factorOut(amount, 1024n);
  return `${rest}${BINARY_SUFFIXES[times]}`;
}

function formatDecimal(billionths: bigint, asExponent: boolean): string {
  const [rest, times] = factorOut(billionths, 1000n);
  const power = 3 * times - 9;
  return `${rest}${asExponent && power !== 0 ? `e${power}` : DECIMAL_SUFFIXES[times]}`;
}
