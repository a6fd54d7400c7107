import { type Location, UnflapError } from './errors.ts';

export const MEBIBYTE = 1024 * 1024;

export const limits = {
  /** Of one file, of standard input, or of what a renderer prints. */
  inputBytes: 64 * MEBIBYTE,
  /** Lines, commas, dashes and opening brackets in one stream. They bound its values, without parsing. */
  separators: 4_000_000,
  /** In one object, counting each map, list and scalar. A cluster stores no object past 1.5 MiB. */
  objectValues: 250_000,
  /** Findings or differences in one report. Each takes a hundred times the memory of the value that it is about. */
  reportEntries: 100_000,
  /** Of one configuration. */
  configBytes: 64 * 1024,
  /** Lists and maps inside one another. */
  depth: 200,
  /** What aliases may add to one stream: a value counts as 16 bytes, plus its text. */
  aliasBytes: 16 * MEBIBYTE,
} as const;

/** Throws if a report is over its limit. `origin` is the object that is being reported. */
export function checkReportSize(count: number, entries: 'findings' | 'differences', origin: Location): void {
  if (count <= limits.reportEntries) return;
  throw new UnflapError(
    'limit',
    `more than the limit of ${limits.reportEntries.toLocaleString('en')} ${entries}`,
    origin,
  );
}
