import type { Path } from '../manifest/path.ts';
import { type Layout, layoutOf } from './entry.ts';
import { spanAt } from './span.ts';
import { cannotMove, YamlText } from './yaml-text.ts';

export interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** Changes one field of a document, which `change` sees as a document of its own. */
export function editField(
  text: string,
  root: unknown,
  path: Path,
  change: (yaml: YamlText, layout: Layout) => void,
): Edit {
  const span = spanAt(text, root, path);
  if (!span) throw cannotMove();
  const { start, keyEnd, end, column } = span;
  // Compact JSON has no space after a colon, which YAML allows only inside braces.
  const value = text.slice(keyEnd, end);
  const spaced = value.replace(/^:(?=\S)/, ': ');
  const written = ' '.repeat(column) + text.slice(start, keyEnd) + spaced;
  const yaml = new YamlText(written, text[text.indexOf('\n', start) - 1] === '\r' ? '\r\n' : '\n');
  change(yaml, layoutOf(written));
  const edited = yaml.text.slice(column);
  return { start, end, text: spaced === value ? edited : edited.replace(': ', ':') };
}

/** The text from `start` to `end`, with the edits. */
export function applyEdits(text: string, edits: readonly Edit[], start = 0, end: number = text.length): string {
  let [result, offset] = ['', start];
  for (const edit of edits.toSorted((left, right) => left.start - right.start)) {
    result += text.slice(offset, edit.start) + edit.text;
    offset = edit.end;
  }
  return result + text.slice(offset, end);
}
