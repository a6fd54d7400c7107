import { type LoadOptions, loadAll, type State, YAMLException } from 'js-yaml';
import { type Location, UnflapError } from '../support/errors.ts';
import { limits } from '../support/limits.ts';
import { dialect } from './dialect.ts';

export type ParserState = State & { anchor: string | null; tag: string | null; depth: number };

/** Each costs another parse of the document. */
const MOST_REPAIRS = 32;

/** Runs js-yaml on one document. `onNode` sees each node as it ends, and may replace its `result`. */
export function load(text: string, start: Location, onNode: (state: ParserState) => void, repairs = 0): unknown {
  const options: LoadOptions & { maxDepth: number } = {
    schema: dialect,
    json: true, // Of two equal keys the last wins.
    maxDepth: Infinity,
    listener(event, state) {
      if (event === 'close') onNode(state as ParserState);
      else if ((state as ParserState).depth > limits.depth + 2) throw tooDeep(locationOf(state, start));
    },
  };
  let documents: unknown[];
  try {
    documents = loadAll(text, null, options);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const repaired = repairs < MOST_REPAIRS && unescapeApostrophes(text, error);
    if (repaired) return load(repaired, start, onNode, repairs + 1);
    throw syntaxError(error, start);
  }
  if (documents.slice(1).some((document) => document !== null)) {
    throw new UnflapError('syntax', 'a second document follows without a "---" line of its own', start);
  }
  return documents[0] ?? null;
}

/** Go takes \' for an apostrophe between double quotes. This rewrites the string that js-yaml stopped in. */
function unescapeApostrophes(text: string, { mark }: YAMLException): string | undefined {
  if (!mark || !text.startsWith("\\'", mark.position - 1)) return undefined;
  const rest = text.slice(mark.position - 1).replace(/[^"\\]+|\\./gsy, (part) => (part === "\\'" ? "'" : part));
  return text.slice(0, mark.position - 1) + rest;
}

export function tooDeep(location: Location): UnflapError {
  return new UnflapError('limit', `nested deeper than the limit of ${limits.depth} levels`, location);
}

function syntaxError({ reason, mark }: YAMLException, { file, line = 1 }: Location): UnflapError {
  const location = { file, line: line + (mark?.line ?? 0), column: (mark?.column ?? 0) + 1 };
  // An unquoted password that starts with * or ! would be quoted back as an alias or a tag.
  return new UnflapError('syntax', reason.replace(/^((?:unidentified|undeclared) [a-z ]+) ".*|: .*/s, '$1'), location);
}

function locationOf({ line, position, lineStart }: State, start: Location): Location {
  return { file: start.file, line: (start.line ?? 1) + line, column: position - lineStart + 1 };
}
