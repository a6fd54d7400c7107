import type { Value } from '../../manifest/value.ts';

// Parses and prints Go's time.Duration. Amounts are in nanoseconds.

const SECOND = 10n ** 9n;
const MINUTE = 60n * SECOND;
const HOUR = 60n * MINUTE;
/** Largest first, in the spelling that Go prints. */
const UNITS = new Map(Object.entries({ h: HOUR, m: MINUTE, s: SECOND, ms: 10n ** 6n, µs: 1000n, ns: 1n }));
const PART = /(?=\.?\d)(\d{0,32})(?:\.(\d{0,32}))?([nuµμm]?s|m|h)/gy;

/** A duration as Go prints it, such as `1h30m0s` for `90m`. Undefined if the value is not a duration. */
export function canonicalDuration(value: Value): string | undefined {
  if (typeof value !== 'string') return undefined;
  const text = value.replace(/^[-+]/, '');
  if (text === '0') return '0s';
  const parts = [...text.matchAll(PART)];
  if (text === '' || parts.map(([part]) => part).join('') !== text) return undefined;

  const amount = parts.reduce((sum, part) => sum + amountOf(part), 0n);
  const isNegative = value.startsWith('-') && amount > 0n;
  if (amount >= 2n ** 63n + (isNegative ? 1n : 0n)) return undefined;
  return (isNegative ? '-' : '') + format(amount);
}

function amountOf([, whole = '', fraction = '', name = '']: RegExpMatchArray): bigint {
  const unit = UNITS.get(name.replace(/[uμ]/, 'µ')) ?? 1n;
  // Go scales the fraction in floating point, and its rounding shows in the last digit.
  const digits = fraction.slice(0, 18);
  return BigInt(whole) * unit + BigInt(Math.trunc(Number(digits) * (Number(unit) / 10 ** digits.length)));
}

function format(amount: bigint): string {
  if (amount >= HOUR) return `${amount / HOUR}h${(amount % HOUR) / MINUTE}m${decimal(amount % MINUTE, SECOND)}s`;
  if (amount >= MINUTE) return `${amount / MINUTE}m${decimal(amount % MINUTE, SECOND)}s`;
  const [name, unit] = [...UNITS].find(([, size]) => amount >= size) ?? ['s', SECOND];
  return decimal(amount, unit) + name;
}

function decimal(amount: bigint, unit: bigint): string {
  const fraction = String(unit + (amount % unit)).slice(1);
  return `${amount / unit}${`.${fraction}`.replace(/\.?0*$/, '')}`;
}
