import { type Location, UnflapError } from '../support/errors.ts';
import { limits } from '../support/limits.ts';
import { checkInputSize } from '../support/text.ts';
import { tooDeep } from './load.ts';
import type { AliasBudget } from './load-exactly.ts';
import { checkObjectSizes } from './object-size.ts';
import { checkLineEnds, checkSecretKeys } from './slips.ts';
import type { Value } from './value.ts';
import { parseYaml } from './yaml.ts';

export interface Document {
  readonly value: Exclude<Value, null>;
  readonly origin: Location;
}

interface Stream {
  readonly text: string;
  readonly budget: AliasBudget;
  readonly parsed?: Map<string, Value>;
  /** Offsets must not go backwards. */
  locate(offset: number): Location;
}

/**
 * Splits a stream of YAML documents or JSON objects as Argo CD does, and reads each. Empty ones are left out.
 * `parsed` collects YAML documents by their text, so that another stream need not parse them again.
 */
export function readDocuments(text: string, file: string, parsed?: Map<string, Value>): Document[] {
  checkInputSize(text.length, file);
  checkDensity(text, file);
  checkLineEnds(text, file);
  const stream: Stream = { text, parsed, budget: { bytes: limits.aliasBytes }, locate: locator(text, file) };
  const documents: Document[] = [];
  const offset = readJsonObjects(stream, documents);
  // After two JSON objects Go no longer considers that the stream might be YAML.
  if (documents.length > 1 && text.slice(offset).trim()) {
    const start = offset + text.slice(offset).search(/\S/);
    throw new UnflapError('syntax', 'not a complete JSON object, in a stream of JSON objects', stream.locate(start));
  }
  readYamlDocuments(stream, offset, documents);
  return documents;
}

/** Tiny values take far more memory than text, so the size in bytes is no bound on the work. */
function checkDensity(text: string, file: string): void {
  if (text.length <= limits.separators) return;
  let count = 0;
  for (const separator of ['\n', ',', '- ', '[', '{']) {
    for (let at = text.indexOf(separator); at !== -1; at = text.indexOf(separator, at + 1)) {
      if (++count <= limits.separators) continue;
      const limit = `${limits.separators / 1e6} million lines, commas, dashes and opening brackets`;
      throw new UnflapError('limit', `more than the limit of ${limit}`, { file });
    }
  }
}

function locator(text: string, file: string): Stream['locate'] {
  let line = 1;
  let lineEnd = text.indexOf('\n');
  return (offset) => {
    for (; lineEnd !== -1 && lineEnd < offset; lineEnd = text.indexOf('\n', lineEnd + 1)) line++;
    return { file, line };
  };
}

/** Returns the offset at which the JSON ends. */
function readJsonObjects({ text, locate, budget }: Stream, documents: Document[]): number {
  const opening = /\s*\{/y;
  let offset = 0;
  for (; opening.test(text); opening.lastIndex = offset) {
    const start = opening.lastIndex - 1;
    const { end, depth, hasLongNumber } = scanJsonObject(text, start);
    if (depth > limits.depth) throw tooDeep(locate(start));
    const source = text.slice(start, end);
    let value: Value;
    try {
      value = JSON.parse(source);
    } catch {
      break;
    }
    const origin = locate(start);
    // JSON.parse rounds past 53 bits. Argo CD reads each JSON object once more as YAML, too.
    if (hasLongNumber) value = parseYaml(source.replaceAll('\x85', '\\x85'), origin, budget);
    if (source.length > limits.objectValues) checkObjectSizes(value, origin);
    if (value !== null) documents.push({ value, origin });
    offset = end;
  }
  return offset;
}

function scanJsonObject(text: string, start: number): { end: number; depth: number; hasLongNumber: boolean } {
  let [open, depth, digits, hasLongNumber] = [0, 0, 0, false];
  let at = start;
  do {
    const character = text.charAt(at++);
    digits = character >= '0' && character <= '9' ? digits + 1 : 0;
    if (digits > 15 || ((character === 'e' || character === 'E') && /[\d+]/.test(text.charAt(at))))
      hasLongNumber = true;
    else if (character === '"') at = endOfString(text, at);
    else if (character === '{' || character === '[') depth = Math.max(depth, ++open);
    else if (character === '}' || character === ']') open--;
  } while (open > 0 && at < text.length && depth <= limits.depth);
  return { end: at, depth, hasLongNumber };
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

function readYamlDocuments({ text, locate, budget, parsed }: Stream, offset: number, documents: Document[]): void {
  const separator = /---([^\n]*)\n?/y;
  for (let start = offset; start < text.length; ) {
    separator.lastIndex = start;
    const rest = separator.exec(text)?.[1]?.trim();
    if (rest && !rest.startsWith('#')) {
      throw new UnflapError('syntax', 'only a comment may follow "---" on its line', locate(start));
    }
    if (rest !== undefined) {
      start = separator.lastIndex;
      continue;
    }
    const end = text.indexOf('\n---', start) + 1 || text.length;
    const source = text.slice(start, end);
    const { bytes } = budget;
    const value = parsed?.get(source) ?? parseYaml(source, locate(start), budget);
    // Aliases must count each time.
    if (budget.bytes === bytes) parsed?.set(source, value);
    if (value !== null) {
      const origin = originOf(source, (at) => locate(start + at));
      checkSecretKeys(value, source, origin);
      documents.push({ value, origin });
    }
    start = end;
  }
}

/** Helm starts each document with a comment that names its template. */
function originOf(source: string, locate: Stream['locate']): Location {
  const template = /^# Source: (.+)/.exec(source)?.[1];
  return template ? { file: template.trim() } : locate(source.search(/^[ \t]*[^\s#]/m));
}
