import { formatId, identify } from '../../manifest/identity.ts';
import { formatPath } from '../../manifest/path.ts';
import type { Manifest } from '../../manifest/value.ts';
import { collapsePem } from '../calls/certificates.ts';
import { type Field, stablePath, textOf, visitFields } from './fields.ts';
import { masked, type Origin, type Search, type Span, textAround } from './search.ts';

/** One place where a call's result shows in the render. */
export interface Landing extends Field, Origin {
  /** Such as `Secret db` and `data.password`, with `*` for what is generated in either. */
  readonly object: string;
  readonly field: string;
  /** The way to it in the field's text: one step for each layer of base64. Empty where it shapes a list or a map. */
  readonly route: readonly Step[];
  readonly isDerived: boolean;
}

/** One span of one line. */
export interface Step {
  /** All lines of the text, with `*` for what is generated. */
  readonly lines: readonly string[];
  readonly line: number;
  /** The line's text around its spans, and what those hold. */
  readonly around: readonly string[];
  readonly contents: readonly string[];
  readonly span: number;
}

/** A landing that was found by rendering with another result. Without `text`, the result shapes the whole field. */
export interface Trace extends Field, Span {
  /** The field's text, under its layers of base64. */
  readonly text?: string;
  readonly line: number;
}

export interface Namer {
  objectOf(manifest: Manifest): string;
  fieldOf(field: Field): string;
}

/** `homes` are the Application's own namespaces. They are left out, so that values can follow it to another. */
export function namerFor(search: Search, homes: readonly string[]): Namer {
  return {
    objectOf({ object }) {
      const { namespace = '', ...id } = identify(object);
      return masked(formatId({ ...id, namespace: homes.includes(namespace) ? undefined : namespace }), search);
    },
    fieldOf: (field) => masked(stablePath(field), search),
  };
}

/** For people: `Secret db data.password`. */
export function describe({ object, field }: Pick<Landing, 'object' | 'field'>): string {
  return `${object} ${field}`.trim();
}

export function findLandings(
  manifests: readonly Manifest[],
  search: Search,
  traces: readonly Trace[],
  { objectOf, fieldOf }: Namer,
): Landing[] {
  const landings: Landing[] = [];
  const add = (at: Field, { origins, isDerived = false }: Span, route: readonly Step[]): void => {
    const place = { manifest: at.manifest, path: at.path, object: objectOf(at.manifest), field: fieldOf(at) };
    for (const origin of origins) landings.push({ ...place, ...origin, route, isDerived });
  };

  function visit(field: Field, text: string, own: readonly Trace[], route: readonly Step[]): void {
    const traced = own.filter((trace) => trace.text === text);
    const rawLines = collapsePem(text).split('\n');
    const spansByLine = rawLines.map((raw, line) => {
      const found = own.length > 0 && traced.length === 0 ? [wholeLayer(raw)] : search(raw);
      return merged([...found, ...traced.filter((trace) => trace.line === line)]);
    });
    const lines = rawLines.map((raw, line) => textAround(raw, spansByLine[line] ?? []).join('*'));
    for (const [line, spans] of spansByLine.entries()) {
      const raw = rawLines[line] ?? '';
      const [around, contents] = [textAround(raw, spans), spans.map(({ start, end }) => raw.slice(start, end))];
      for (const [span, found] of spans.entries()) {
        const steps = [...route, { lines, line, around, contents, span }];
        if (found.decoded === undefined) add(field, found, steps);
        else visit(field, found.decoded, traced.length > 0 ? [] : own, steps);
      }
    }
  }

  for (const manifest of manifests) {
    const inObject = traces.filter((trace) => trace.manifest === manifest && trace.text !== undefined);
    visitFields(manifest, (path, value) => {
      const own = inObject.filter((trace) => formatPath(trace.path) === formatPath(path));
      const text = textOf({ manifest, path }, value);
      if (own.length > 0 || search(collapsePem(text)).length > 0) visit({ manifest, path }, text, own, []);
    });
  }
  for (const trace of traces) if (trace.text === undefined) add(trace, trace, []);
  return landings;
}

/** The base64 around a trace. */
function wholeLayer(text: string): Span {
  return { start: 0, end: text.length, origins: [], decoded: Buffer.from(text, 'base64').toString() };
}

/** Spans that overlap become one, from which no result can be read. */
function merged(spans: readonly Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.toSorted((left, right) => left.start - right.start)) {
    const last = result.at(-1);
    if (!last || last.end <= span.start) result.push(span);
    else {
      const origins = [...last.origins, ...span.origins];
      result[result.length - 1] = { start: last.start, end: Math.max(last.end, span.end), origins, isDerived: true };
    }
  }
  return result;
}

const NAMES_SOMEONE = /^[\s-]*["']?(?:name|user|username|id|login)["']?\s*[:=]/i;

/** What says whom a line belongs to: the sections and keys above it, and the names in its own block. */
export function headingsOf(lines: readonly string[], line: number): string {
  const depthOf = (at: number): number => (lines[at] ?? '').search(/[^\s-]/);
  const startsItem = (at: number): boolean => /^\s*- /.test(lines[at] ?? '');
  const headings: string[] = [];
  let [depth, isInBlock] = [depthOf(line), !startsItem(line)];
  for (let at = line - 1; at >= 0; at--) {
    const text = lines[at] ?? '';
    if (/^\s*(?:[#;]|$)/.test(text) || depthOf(at) > depth) continue;
    const isSection = /^\s*\[.+\]\s*$/.test(text);
    const opens = depthOf(at) < depth && /[:{[]\s*$/.test(text);
    if (depthOf(at) < depth) [depth, isInBlock] = [depthOf(at), true];
    if (isSection || opens || (isInBlock && depth > 0 && NAMES_SOMEONE.test(text))) headings.push(text.trim());
    if (startsItem(at)) isInBlock = false;
    if (isSection) break;
  }
  const own = depthOf(line);
  for (let at = line + 1; own > 0 && depthOf(at) >= own && !(depthOf(at) === own && startsItem(at)); at++) {
    if (depthOf(at) === own && NAMES_SOMEONE.test(lines[at] ?? '')) headings.push(lines[at]?.trim() ?? '');
  }
  return headings
    .map((text) => text.replace(/^- |,$/g, ''))
    .sort()
    .join('\n');
}
