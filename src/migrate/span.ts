import { isCollection, isMap, isNode, isPair, isScalar, isSeq, type Node } from 'yaml';
import type { Path } from '../manifest/path.ts';

export const parseOptions = { keepSourceTokens: true, uniqueKeys: false } as const;

/** Where a field or an item lies in the text. */
export interface Span {
  /** Where the comments and blank lines above it begin. */
  readonly from: number;
  readonly start: number;
  readonly keyEnd: number;
  readonly end: number;
  readonly column: number;
  readonly isInFlow: boolean;
}

export function nodeAt(root: unknown, path: Path): unknown {
  return path.reduce((node: unknown, key) => childOf(node, key)?.value, root);
}

export function spanAt(text: string, root: unknown, path: Path): Span | undefined {
  const parent = nodeAt(root, path.slice(0, -1));
  const child = childOf(parent, path.at(-1));
  if (!child || !isCollection(parent)) return undefined;
  const { start, keyEnd, value } = child;
  const valueEnd = (isNode(value) && value.range?.[1]) || keyEnd;
  const line = text.slice(text.lastIndexOf('\n', start) + 1, start);
  if (parent.flow) return { from: start, start, keyEnd, end: valueEnd, column: line.search(/\S|$/), isInFlow: true };
  const end = blockEnd(
    text,
    isInline(value) ? valueEnd : (blankTailEnd(text, value) ?? keyEnd),
    line.length,
    isMap(parent),
  );
  return { from: blockStart(text, start, line.length), start, keyEnd, end, column: line.length, isInFlow: false };
}

function childOf(node: unknown, key: Path[number] = ''): { start: number; keyEnd: number; value: unknown } | undefined {
  if (isMap(node)) {
    const pair = node.items.findLast((pair) => isScalar(pair.key) && pair.key.value === key);
    const range = isNode(pair?.key) && pair.key.range;
    return range ? { start: range[0], keyEnd: range[1], value: pair.value } : undefined;
  }
  if (!isSeq<Node>(node) || typeof key !== 'number') return undefined;
  const value = node.items[key];
  const tokens = node.srcToken?.type === 'block-seq' ? node.srcToken.items[key]?.start : undefined;
  const dash = tokens?.find(({ type }) => type === 'seq-item-ind')?.offset;
  const start = dash ?? value?.range?.[0];
  return start === undefined ? undefined : { start, keyEnd: dash === undefined ? start : start + 1, value };
}

function isInline(node: unknown): boolean {
  return isCollection(node) ? node.flow === true : isScalar(node) && node.srcToken?.type !== 'block-scalar';
}

/** Where a node ends whose last string keeps its trailing blank lines, as `|+` does. */
function blankTailEnd(text: string, node: unknown): number | undefined {
  if (isPair(node)) return blankTailEnd(text, node.value);
  if (isCollection(node)) return blankTailEnd(text, node.items.at(-1));
  if (!isScalar(node) || isInline(node) || !node.range || !/(?:^|\n) *\n$/.test(String(node.value))) return undefined;
  return node.range[1] - (text.endsWith('\r\n', node.range[1]) ? 2 : 1);
}

/** The start of a line, unless a list's dash comes first on it. */
function blockStart(text: string, start: number, column: number): number {
  const followsDash = (lineStart: number): boolean => /^ *-/.test(text.slice(lineStart, lineStart + column));
  let from = start - column;
  while (from > 0 && !followsDash(from)) {
    const previous = from < 2 ? 0 : text.lastIndexOf('\n', from - 2) + 1;
    const line = text.slice(previous, from);
    if (/^\r?\n$/.test(line)) from = previous;
    else if (line[column] === '#' && /^[ -]*$/.test(line.slice(0, column))) from = previous;
    else break;
  }
  return followsDash(from) ? from + column : from;
}

/** The end of the last line that is indented past the column. The parser gives trailing comments to any node. */
function blockEnd(text: string, from: number, column: number, isField: boolean): number {
  const lines = /( *)([^\r\n]*)\r?\n?/y;
  let end = from;
  for (lines.lastIndex = from; lines.lastIndex < text.length; ) {
    const start = lines.lastIndex;
    const [, indent = '', content = ''] = lines.exec(text) ?? [];
    const isFlushItem = isField && indent.length === column && /^-(?: |$)/.test(content);
    if (start === from || (content && indent.length > column) || isFlushItem) end = start + (indent + content).length;
    else if (!/^\s*(?:#|$)/.test(content)) break;
  }
  return end;
}
