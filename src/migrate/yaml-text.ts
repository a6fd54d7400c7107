import { isMap, isScalar, parseDocument } from 'yaml';
import { childAt, type Path } from '../manifest/path.ts';
import { toJson } from '../manifest/write.ts';
import { parseYaml } from '../manifest/yaml.ts';
import { UnflapError } from '../support/errors.ts';
import { dedent, type Entry, hang, print } from './entry.ts';
import { nodeAt, parseOptions, type Span, spanAt } from './span.ts';

export function cannotMove(): UnflapError {
  return new UnflapError(
    'migration',
    'its source would not mean the same once rewritten; expand the YAML aliases and merge keys that the source ' +
      'shares with the rest of the file, remove duplicate keys, and keep each placeholder inside a string',
  );
}

/** Edits YAML by fields and items, and leaves every other byte as it is. */
export class YamlText {
  #text: string;
  #parsed: unknown;
  readonly #newline: string;

  constructor(text: string, newline = '\n') {
    this.#text = text;
    this.#newline = newline;
  }

  get text(): string {
    return this.#text;
  }

  /** Adds the final newline that the text lacks. It is part of a block scalar's value. */
  get #lines(): string {
    return this.#text + this.#newline;
  }

  get #root(): unknown {
    this.#parsed ??= parseDocument(this.#lines, parseOptions).contents;
    return this.#parsed;
  }

  has(path: Path): boolean {
    return spanAt(this.#lines, this.#root, path) !== undefined;
  }

  /** The keys of the map at the path, in the order written. */
  keys(path: Path): string[] {
    const map = nodeAt(this.#root, path);
    if (!isMap(map)) throw cannotMove();
    return map.items.map(({ key }) => String(key));
  }

  isInFlow(path: Path): boolean {
    return this.#span(path).isInFlow;
  }

  get(path: Path): Entry {
    const { from, start, keyEnd, end, column } = this.#span(path);
    const slice = (left: number, right: number): string => this.#text.slice(left, right).replaceAll('\r\n', '\n');
    const above = dedent(slice(from, start), column);
    const rest = dedent(`.${slice(keyEnd, end)}`, column)
      .slice(1)
      .replace(/^:(?=\S)/, ': ');
    return start === keyEnd ? { above, key: '-', rest: ` ${rest}` } : { above, key: slice(start, keyEnd), rest };
  }

  /** Replaces a field or an item. A field that is absent is added last. */
  set(path: Path, ...entries: Entry[]): void {
    const parent = path.slice(0, -1);
    if (entries.length === 0) this.remove(path);
    else if (!this.has(path)) this.insert('after', [...parent, String(this.keys(parent).at(-1))], ...entries);
    else {
      const span = this.#span(path);
      this.#splice(span.from, span.end, this.#format(entries, span, (this.#text[span.from - 1] ?? '\n') === '\n'));
    }
  }

  insert(side: 'before' | 'after', sibling: Path, ...entries: Entry[]): void {
    const span = this.#span(sibling);
    const separator = span.isInFlow ? this.#flowSeparator(span) : '\n';
    const text = this.#format(entries, span, true);
    if (side === 'after') this.#splice(span.end, span.end, separator + text);
    else this.#splice(span.from, span.from, text + separator);
  }

  remove(path: Path): void {
    if (!this.has(path)) return;
    const { from, end, isInFlow } = this.#span(path);
    const before = this.#text.slice(0, from);
    const separator = isInFlow ? /,\s*$/.exec(before) : /\r?\n$/.exec(before);
    if (separator) this.#splice(separator.index, end, '');
    else this.#splice(from, end + this.#text.slice(end).search(/[^\s,]|$/), '');
  }

  /** Replaces the start of a string, in whatever quotes it has. */
  replacePrefix(path: Path, prefix: string, replacement: string): void {
    const node = nodeAt(this.#root, path);
    if (!isScalar(node) || !node.range) throw cannotMove();
    const start = node.range[0] + (node.type === 'PLAIN' ? 0 : 1);
    if (!this.#text.startsWith(prefix, start)) throw cannotMove();
    this.#splice(start, start + prefix.length, replacement);
  }

  #span(path: Path): Span {
    const span = spanAt(this.#lines, this.#root, path);
    if (!span) throw cannotMove();
    return span;
  }

  #flowSeparator({ start, column }: Span): string {
    const newLine = `\n${' '.repeat(column)}`;
    return this.#text.endsWith(newLine, start) ? `,${newLine}` : ', ';
  }

  #format(entries: readonly Entry[], span: Span, startsLine: boolean): string {
    if (span.isInFlow) {
      const isJson = /^\s*"/.test(this.#text);
      const separator = this.#flowSeparator(span);
      return entries.map((entry) => hang(inFlow(entry, isJson, separator.includes('\n')), span.column)).join(separator);
    }
    const text = print(...entries);
    return startsLine ? hang(`\n${text}`, span.column).slice(1) : hang(text, span.column);
  }

  #splice(start: number, end: number, replacement: string): void {
    this.#text = this.#text.slice(0, start) + replacement.replaceAll('\n', this.#newline) + this.#text.slice(end);
    this.#parsed = undefined;
  }
}

/** What is in flow style already keeps its text. The rest becomes JSON. */
function inFlow(entry: Entry, isJson: boolean, isSpread: boolean): string {
  const key = entry.key.replaceAll('"', '');
  const name = isJson ? toJson(key) : key;
  if (key !== '-' && /^:\s*[{[]/.test(entry.rest)) return name + entry.rest;
  const parsed = childAt(parseYaml(print(entry), { file: 'the source' }), key === '-' ? 0 : key);
  // Only a native block can hold an integer that is too large for JSON.stringify.
  const value = isSpread && ['-', 'plugin'].includes(key) ? JSON.stringify(parsed, null, 2) : toJson(parsed);
  return key === '-' ? value : `${name}: ${value}`;
}
