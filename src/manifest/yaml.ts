import { type Location, UnflapError } from '../support/errors.ts';
import { limits } from '../support/limits.ts';
import { MERGE } from './dialect.ts';
import { markIfJoined, type TopLevelKey } from './joined.ts';
import { load, type ParserState } from './load.ts';
import { type AliasBudget, loadExactly } from './load-exactly.ts';
import { checkObjectSizes } from './object-size.ts';
import { NON_BREAKING_SPACE, pastedMarkIn } from './slips.ts';
import { isFields, type Value } from './value.ts';

/** Reads one YAML document as Argo CD does. A document of comments is `null`. */
export function parseYaml(source: string, start: Location, budget: AliasBudget = { bytes: limits.aliasBytes }): Value {
  // In YAML 1.1, which Go reads, U+0085 is a line break.
  const text = source.replaceAll('\x85', '\n');
  const { value, keys } = parse(text, start, budget);
  // Non-breaking spaces can also leave valid YAML: one long text, or a map without any nesting.
  const isFlattened = typeof value === 'string' || keys.some(({ name }) => name.startsWith(NON_BREAKING_SPACE));
  const slip = isFlattened && pastedMarkIn(text, start);
  if (slip) throw slip;
  markIfJoined(value, keys, start.file);
  return value;
}

/** Also gives the top-level keys as they are written, with any repeats. */
function parse(text: string, start: Location, budget: AliasBudget): { value: Value; keys: TopLevelKey[] } {
  // By position, as a document that needs a repair is parsed again from its start.
  const keys = new Map<number, TopLevelKey>();
  let [isPlain, nodes] = [true, 0];
  try {
    const loaded = load(text, start, (state) => {
      nodes++;
      isPlain &&= readsAlikeInGo(state);
      if (isTopLevelKey(state)) keys.set(state.position, { name: state.result, line: (start.line ?? 1) + state.line });
    });
    const value = isPlain ? (loaded as Value) : loadExactly(text, start, budget);
    // Counting takes time, and only aliases give more values than there are nodes.
    if (nodes > limits.objectValues || !isPlain) checkObjectSizes(value, start);
    return { value, keys: [...keys.values()] };
  } catch (error) {
    const isSyntax = error instanceof UnflapError && error.code === 'syntax';
    throw (isSyntax && pastedMarkIn(text, start, error.location?.line)) || error;
  }
}

const COLON_FOLLOWS = /\s*:/y;

function colonFollows(input: string, position: number): boolean {
  COLON_FOLLOWS.lastIndex = position;
  return COLON_FOLLOWS.test(input);
}

function isTopLevelKey({ depth, result, input, position }: ParserState): boolean {
  return depth === 2 && typeof result === 'string' && colonFollows(input, position);
}

/** False if js-yaml's result may differ from Go's: with anchors, merge keys, unusual floats or unusual keys. */
function readsAlikeInGo({ anchor, result, input, position }: ParserState): boolean {
  if (anchor !== null || result === MERGE) return false;
  if (typeof result === 'string') return input[position] !== ':' || !',]}'.includes(input.charAt(position + 1));
  if (typeof result === 'number' && (!Number.isSafeInteger(Math.trunc(result)) || Object.is(result, -0))) return false;
  // This is what js-yaml makes of a map that is used as a key.
  if (isFields(result)) return !Object.hasOwn(result, '[object Object]');
  return !colonFollows(input, position);
}
