import type { Part } from '../../sources/intercept/call.ts';
import { collapsePem } from '../calls/certificates.ts';
import { BCRYPT_PREFIX, bitsOf, isRecognizable, kindOf } from '../calls/functions.ts';
import type { AnsweredCall } from '../calls/run.ts';
import { fromBase64 } from './fields.ts';

/** One part of one call's result. */
export interface Origin {
  readonly call: AnsweredCall;
  readonly part: Part;
}

/** A stretch of a line that calls have filled. */
export interface Span {
  readonly start: number;
  readonly end: number;
  readonly origins: readonly Origin[];
  /** It is made from the result, as a hash is, and the result cannot be read from it. */
  readonly isDerived?: boolean;
  /** It is base64, and the results are in what that decodes to. */
  readonly decoded?: string;
}

export type Search = (line: string) => Span[];

const BASE64_RUN = /[A-Za-z\d+/]{6,}={0,2}/g;
/** Below this, a longer word could hold a result by chance. */
const LEAST_BITS_IN_WORD = 48;

/** A result as it is looked for. Charts change a hash's prefix, and indent or escape a certificate. */
export function needleOf(result: string): string {
  return result.startsWith(BCRYPT_PREFIX)
    ? result.slice(BCRYPT_PREFIX.length)
    : collapsePem(result).replace(/>\n$/, '>');
}

/** Finds the calls' results in a line: as they are, in upper or lower case, and under any layers of base64. */
export function searchFor(calls: readonly AnsweredCall[]): Search {
  const origins = new Map<string, Origin[]>();
  const patterns: string[] = [];
  for (const call of calls) {
    for (const [part, result] of Object.entries(call.result) as [Part, string][]) {
      const needle = needleOf(result);
      const isArgument = (part === 'Key' && call.name.endsWith('WithKey')) || result === call.args[0];
      if (!isRecognizable(needle, call) || isArgument) continue;
      const forms = kindOf(call.name) === 'text' ? [needle, needle.toLowerCase(), needle.toUpperCase()] : [needle];
      for (const form of new Set(forms)) {
        if (origins.get(form)?.push({ call, part })) continue;
        origins.set(form, [{ call, part }]);
        const quoted = form.replace(/\W/g, '\\$&');
        patterns.push(bitsOf(needle) < LEAST_BITS_IN_WORD ? `(?<![A-Za-z\\d])${quoted}(?![A-Za-z\\d])` : quoted);
      }
    }
  }
  const pattern = new RegExp(patterns.sort((left, right) => right.length - left.length).join('|') || '(?!)', 'g');

  const search: Search = (line) => {
    const spans: Span[] = [];
    for (const { 0: text, index: start } of line.matchAll(pattern)) {
      spans.push({ start, end: start + text.length, origins: origins.get(text) ?? [] });
    }
    const found = [...spans];
    for (const { 0: text, index: start } of line.matchAll(BASE64_RUN)) {
      const end = start + text.length;
      const isFree = text.length % 4 === 0 && !found.some((span) => span.start < end && start < span.end);
      const decoded = isFree ? fromBase64(text) : undefined;
      if (decoded && search(collapsePem(decoded)).length > 0) spans.push({ start, end, origins: [], decoded });
    }
    return spans.sort((left, right) => left.start - right.start);
  };
  return search;
}

/** The text around the spans. It has one piece more than there are spans. */
export function textAround(line: string, spans: readonly Span[]): string[] {
  return [{ end: 0 }, ...spans].map(({ end }, index) => line.slice(end, spans[index]?.start));
}

/** The text with `*` for each result. Two renders that differ only in their results agree on it. */
export function masked(text: string, search: Search): string {
  const collapsed = collapsePem(text);
  const spans = search(collapsed);
  const fillers = spans.map(({ decoded }) => (decoded === undefined ? '*' : `(${masked(decoded, search)})`));
  return textAround(collapsed, spans).reduce((whole, piece, index) => whole + fillers[index - 1] + piece);
}
