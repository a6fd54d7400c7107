import type { Value } from '../manifest/value.ts';
import { toYaml } from '../manifest/write.ts';

/** The text of a map's field or of a list's item, moved to column 0. */
export interface Entry {
  /** The comments and blank lines before it, each with its line end. */
  readonly above: string;
  /** `-` for an item. */
  readonly key: string;
  /** What follows the key, from the colon on. */
  readonly rest: string;
}

/** How far a file indents a map, and a list, under its key. */
export interface Layout {
  readonly map: number;
  readonly list: number;
}

export function print(...entries: Entry[]): string {
  return entries.map(({ above, key, rest }) => above + key + rest).join('\n');
}

/** Indents each line but the first. */
export function hang(text: string, columns: number): string {
  return text.replace(/\n(?=[^\n])/g, `\n${' '.repeat(columns)}`);
}

export function dedent(text: string, columns: number): string {
  return text.replace(new RegExp(`(?<=^|\n) {0,${columns}}`, 'g'), '');
}

export function field(key: string, value: Value): Entry {
  return { above: '', key, rest: toYaml({ key: value }).slice('key'.length, -1) };
}

/** A key with these lines under it. `header` follows the colon. */
export function nested(key: string, body: string, columns: number, header = ''): Entry {
  return { above: '', key, rest: `:${header}${hang(`\n${body}`, columns)}` };
}

export function item(...fields: Entry[]): Entry {
  return { above: '', key: '-', rest: ` ${hang(print(...fields), 2)}` };
}

/** The indentation that this text uses. If it has no list, lists are indented like maps. */
export function layoutOf(text: string): Layout {
  const stepTo = (child: string): number | undefined => {
    const match = new RegExp(`^([ -]*)\\w+:(?: *| +#.*)\r?\n(?: *(?:#.*)?\r?\n)*( *)${child}`, 'm').exec(text);
    return match ? Math.max(0, String(match[2]).length - String(match[1]).length) : undefined;
  };
  const map = stepTo('[\\w{]') || 2;
  return { map, list: stepTo('- ') ?? map };
}
