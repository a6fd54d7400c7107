import { statSync } from 'node:fs';
import { isMap, isScalar, isSeq, LineCounter, type ParsedNode, parseDocument, type YAMLMap } from 'yaml';
import type { Path } from '../manifest/path.ts';
import type { SourceField } from '../rules/evaluation.ts';
import { cached } from '../support/cached.ts';
import type { Location } from '../support/errors.ts';
import { readText } from '../support/files.ts';
import { MEBIBYTE } from '../support/limits.ts';
import { type Input, isSource } from './input.ts';

interface Parsed {
  readonly origin: Location;
  readonly root: ParsedNode | null;
  readonly lines: LineCounter;
}

/** Parsing for positions is slow. Past this much text, a finding has the line of its object. */
const MOST_BYTES_PARSED = MEBIBYTE / 2;

/** Finds fields in the files that their objects were read from. Only documents that are asked about are parsed. */
export function fieldLocator({ parts }: Input): (origin: Location, path: Path) => SourceField | undefined {
  const texts = new Map(parts.flatMap((part) => (isSource(part) ? [] : [[part.file, part.text]])));
  const files = new Map<string, string[]>();
  let last: Parsed | undefined;
  let bytesLeft = MOST_BYTES_PARSED;

  return (origin, path) => {
    const { file, line } = origin;
    if (line === undefined) return undefined;
    if (!files.has(file))
      files.set(file, (texts.get(file) ?? (parts.some(isSource) ? readAgain(file) : ''))?.split('\n') ?? []);
    if (last?.origin !== origin) {
      const text = documentAt(files.get(file) ?? [], line);
      const fits = text.length <= bytesLeft;
      if (fits) bytesLeft -= text.length;
      last = parse(fits ? text : '', origin);
    }
    return find(last, path, line);
  };
}

/** A template inside a pulled chart has no file on disk. */
function readAgain(file: string): string | undefined {
  return statSync(file, { throwIfNoEntry: false })?.isFile() ? readText(file) : undefined;
}

function documentAt(lines: readonly string[], line: number): string {
  let end = line;
  while (end < lines.length && !/^(?:---|\{)/.test(lines[end] ?? '')) end++;
  return lines.slice(line - 1, end).join('\n');
}

function parse(text: string, origin: Location): Parsed {
  const lines = new LineCounter();
  const options = { lineCounter: lines, schema: 'failsafe', uniqueKeys: false, prettyErrors: false };
  return { origin, root: parseDocument(text, options).contents, lines };
}

/** Stops at the deepest part of the path that is written out, such as an alias. */
function find({ origin, root, lines }: Parsed, path: Path, firstLine: number): SourceField | undefined {
  // The path starts from one of a List's items.
  if (!isMap(root) || pairsOf(root).has('items')) return undefined;
  let node: ParsedNode | null | undefined = root;
  let offset = 0;
  for (const step of path) {
    const [start, value]: Entry = entryOf(node, step);
    offset = start?.range[0] ?? offset;
    node = value;
  }
  const location = { file: origin.file, line: firstLine + lines.linePos(offset).line - 1 };
  return { location, spelling: isScalar(node) ? node.source : undefined };
}

type Entry = [start: ParsedNode | undefined, value: ParsedNode | null | undefined];

const pairsOf = cached(
  ({ items }: YAMLMap.Parsed) => new Map(items.map((pair) => [isScalar(pair.key) && pair.key.source, pair])),
);

function entryOf(node: ParsedNode | null | undefined, step: string | number): Entry {
  if (isSeq(node)) return [node.items[Number(step)], node.items[Number(step)]];
  const pair = isMap(node) ? pairsOf(node).get(String(step)) : undefined;
  return [pair?.key, pair?.value];
}
