import type { Location } from '../support/errors.ts';
import { limits } from '../support/limits.ts';
import { MERGE } from './dialect.ts';
import { load, type ParserState } from './load.ts';
import { type AliasBudget, loadExactly } from './load-exactly.ts';
import { isFields, type Value } from './value.ts';

/** Reads one YAML document as Argo CD does. A document of comments is `null`. */
export function parseYaml(source: string, start: Location, budget: AliasBudget = { bytes: limits.aliasBytes }): Value {
  // In YAML 1.1, which Go reads, U+0085 is a line break.
  const text = source.replaceAll('\x85', '\n');
  let isPlain = true;
  const value = load(text, start, (state) => {
    isPlain &&= readsAlikeInGo(state);
  });
  return isPlain ? (value as Value) : loadExactly(text, start, budget);
}

const COLON_FOLLOWS = /\s*:/y;

/** False where js-yaml's result needs work: anchors, merges, odd floats and odd keys. */
function readsAlikeInGo({ anchor, result, input, position }: ParserState): boolean {
  if (anchor !== null || result === MERGE) return false;
  if (typeof result === 'string') return input[position] !== ':' || !',]}'.includes(input.charAt(position + 1));
  if (typeof result === 'number' && (!Number.isSafeInteger(Math.trunc(result)) || Object.is(result, -0))) return false;
  // This is what js-yaml makes of a map that is used as a key.
  if (isFields(result)) return !Object.hasOwn(result, '[object Object]');
  COLON_FOLLOWS.lastIndex = position;
  return !COLON_FOLLOWS.test(input);
}
