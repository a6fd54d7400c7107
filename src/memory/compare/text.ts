import { isUtf8 } from 'node:buffer';
import { isFields, type Value } from '../../manifest/value.ts';
import { toJson } from '../../manifest/write.ts';

export const PEM = /-----BEGIN [A-Z\d ]+-----[^-]*-----END [A-Z\d ]+-----/;
export const BCRYPT = /\$2[aby]\$/;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/;
const TIME =
  /\d{4}-\d\d-\d\d(?:[T _-]\d\d[\d:.-]*)?|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? [\w ]{5,11} \d\d:[\d:]+|\b(?:20\d{6,12}|1\d{9})\b/g;

// Parts of two certificates, UUIDs or times agree by chance, so each is kept in one piece.
const LINE = new RegExp(`(?!$)(?:[^\\n-]+|${PEM.source}|-)*\\n?`, 'g');
const TOKEN = new RegExp(`${PEM.source}|${UUID.source}|${TIME.source}|[A-Za-z\\d]+|[^]`, 'g');

/** With their line ends. */
export function linesOf(text: string): string[] {
  return text.match(LINE) ?? [];
}

/** Words, and each character between them. */
export function tokensOf(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

export function textOf(value: Value): string {
  return typeof value === 'string' ? value : toJson(value);
}

export function toBase64(text: string): string {
  return Buffer.from(text).toString('base64');
}

/** Undefined unless it is the base64 of readable text. */
export function fromBase64(encoded: string): string | undefined {
  const bytes = Buffer.from(encoded, 'base64');
  if (bytes.length === 0 || bytes.toString('base64') !== encoded || !isUtf8(bytes)) return undefined;
  const text = bytes.toString();
  return /[^\P{Cc}\t\r\n]/u.test(text) ? undefined : text;
}

export function readable(value: Value): string {
  const text = textOf(value);
  return fromBase64(text) ?? text;
}

/** The items of `list` that `other` lacks, counting repeats. */
export function without<T>(list: readonly T[], other: readonly T[], keyOf: (item: T) => string = String): T[] {
  const counts = new Map<string, number>();
  for (const key of other.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return list.filter((item) => {
    const key = keyOf(item);
    const count = counts.get(key) ?? 0;
    counts.set(key, count - 1);
    return count <= 0;
  });
}

export interface Ignored {
  readonly order?: boolean;
  readonly clock?: boolean;
}

/** The same text for values that differ only in what is ignored. The order of a map's keys never counts. */
export function essenceOf(value: Value, ignored: Ignored): string {
  const arrange = (parts: string[]): string[] => (ignored.order ? parts.sort() : parts);
  if (Array.isArray(value)) return `[${arrange(value.map((item) => essenceOf(item, ignored)))}]`;
  if (isFields(value)) {
    const entries = Object.entries(value).map(([key, item]) => toJson(key) + essenceOf(item, ignored));
    return `{${entries.sort()}}`;
  }
  const text = ignored.clock ? readable(value).replace(TIME, 'TIME') : readable(value);
  return typeof value + toJson(arrange(tokensOf(text)));
}

export function isReordering(left: Value, right: Value): boolean {
  return essenceOf(left, { order: true }) === essenceOf(right, { order: true });
}
