import { isatty } from 'node:tty';
import picocolors from 'picocolors';
import { formatId, type ObjectId } from '../../manifest/identity.ts';
import type { Value } from '../../manifest/value.ts';
import { toJson } from '../../manifest/write.ts';
import { formatLocation, type Location } from '../../support/errors.ts';

export type Tone = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';
/** Plain text, or text and how to show it. It is escaped before it is coloured. */
export type Cell = string | readonly [text: string, tone: Tone];

/** A longer cell sticks out, so that one long path does not push every row off the screen. */
const WIDEST_COLUMN = 72;
const LONGEST_VALUE = 60;
const NARROWEST_PROSE = 30;

// picocolors would also colour a pipe, whenever CI is set.
const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
const colors = picocolors.createColors(!NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : isatty(1) && TERM !== 'dumb'));

/** Escapes what a terminal would act on: control characters, line breaks and changes of text direction. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** One line for each row, with the columns aligned. */
export function table(rows: readonly (readonly Cell[])[], indent = 0): string {
  const widths: number[] = [];
  const textOf = (cell: Cell): string => printable(typeof cell === 'string' ? cell : cell[0]);
  for (const row of rows) {
    for (const [column, cell] of row.slice(0, -1).entries()) {
      widths[column] = Math.max(widths[column] ?? 0, Math.min(textOf(cell).length, WIDEST_COLUMN));
    }
  }
  const show = (cell: Cell, column: number): string => {
    const text = textOf(cell);
    const padding = ' '.repeat(Math.max(0, (widths[column] ?? 0) - text.length));
    return (typeof cell === 'string' || !text ? text : colors[cell[1]](text)) + padding;
  };
  return rows.map((row) => `${(' '.repeat(indent) + row.map(show).join('  ')).trimEnd()}\n`).join('');
}

export function line(cells: readonly Cell[], indent = 0): string {
  return table([cells], indent);
}

/** Breaks prose at spaces to fit the terminal. A pipe gets one line, which is easier to search. */
export function wrap(text: string, indent: number): string[] {
  const width = isatty(1) ? process.stdout.columns - indent : 0;
  return (width >= NARROWEST_PROSE && text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'gs'))) || [text];
}

export function prose(text: string, indent: number): string {
  return table(
    wrap(text, indent).map((part) => [part]),
    indent,
  );
}

/** Several lines to copy, such as YAML. */
export function snippet(text: string, indent: number): string {
  const lines = text.trimEnd().split('\n');
  return table(
    lines.map((part) => [[part, 'cyan']]),
    indent,
  );
}

export function heading(about: { object: ObjectId; origin?: Location; application?: string }): string {
  const { object, origin, application } = about;
  const place = [application && `Application ${application}`, origin && formatLocation(origin)].filter(Boolean);
  return line([
    [formatId(object), 'bold'],
    [place.join(', '), 'dim'],
  ]);
}

/** On one line, and shortened. Mask it first. */
export function showValue(value: Value | undefined): string {
  const text = value === undefined ? '(absent)' : toJson(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE - 1)}…` : text;
}

/** A remark on standard error. */
export function tell(message: string): void {
  process.stderr.write(`${message.split('\n').map(printable).join('\n  ')}\n`);
}
