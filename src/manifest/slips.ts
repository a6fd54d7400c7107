// Clear errors for copy-and-paste and typing mistakes, where the YAML parser's message would not name the cause.
import { type Location, UnflapError } from '../support/errors.ts';
import { isSecretField } from './mask.ts';
import { listAt } from './path.ts';
import { isFields, type Value } from './value.ts';

export const NON_BREAKING_SPACE = '\u00a0';

const PASTED_MARKS: readonly [RegExp, string][] = [
  [/^(?:```|~~~)/, 'this line is a Markdown code fence, not YAML; delete the opening and closing fences'],
  [/^\/\//, 'neither YAML nor JSON has comments that start with "//"; delete this line'],
  [
    /^[ -]*(?:[\w./"-]+:)?\u00a0/,
    'this line has a non-breaking space (U+00A0), as text from a web page often does; replace each with a plain space',
  ],
];

/** Looks for leftovers from a web page or a chat, such as a code fence, up to the line where parsing failed. */
export function pastedMarkIn(
  source: string,
  { file, line = 1 }: Location,
  failedLine?: number,
): UnflapError | undefined {
  const lines = source.split('\n', failedLine && failedLine - line + 1);
  for (const [index, text] of lines.entries()) {
    const reason = PASTED_MARKS.find(([pattern]) => pattern.test(text))?.[1];
    if (reason) return new UnflapError('syntax', reason, { file, line: line + index });
  }
  return undefined;
}

/** Argo CD looks for `---` only after a line feed, so it would read the first document and drop the others. */
export function checkLineEnds(text: string, file: string): void {
  if (!text.includes('\r') || !/\r---|^---[^\r\n]*\r[^\r\n]/m.test(text)) return;
  const reason = 'the lines end in a carriage return (CR) alone; save the file with LF or CRLF line ends';
  throw new UnflapError('syntax', reason, { file });
}

/**
 * In `{password:abc}` and `{password: a,bc}`, YAML takes all or part of the value for a key. The Secret would be
 * stored with the wrong password, and every report names keys.
 */
export function checkSecretKeys(document: Value, source: string, origin: Location): void {
  const emptyKeys = [document, ...listAt(document, ['items'])]
    .filter(isFields)
    .flatMap((object) => Object.keys(object).flatMap((field) => (isSecretField(object, field) ? [object[field]] : [])))
    .filter(isFields)
    .flatMap((data) => Object.keys(data).filter((key) => data[key] === null));
  if (emptyKeys.length === 0) return;
  const entries = new Set(source.split(/[{,}]/).map((entry) => entry.trim().replace(/^["']|["']$/g, '')));
  if (!emptyKeys.some((key) => entries.has(key))) return;
  const reason = `an entry between { } in this Secret is not "key: value"; put a space after the colon, and quote a value that has a comma`;
  throw new UnflapError('syntax', reason, origin);
}
