import { type LoadOptions, loadAll, type State, YAMLException } from 'js-yaml';
import { type ErrorCode, type Location, UnflapError } from '../errors.ts';
import { limits, MEBIBYTE } from '../limits.ts';
import { dialect, FLOAT_TAG, MERGE } from './dialect.ts';
import { afterJson, floatKey } from './scalars.ts';
import { type Fields, isFields, type Scalar, setField, type Value } from './value.ts';

type ParserState = State & { anchor: string | null; tag: string | null };

/** Shared by the documents of one stream, so that many small ones cannot add up past the limit. */
export interface AliasBudget {
  bytes: number;
}

/** Reads one YAML document as Argo CD does. A document of comments is `null`. */
export function parseYaml(text: string, start: Location, budget: AliasBudget = { bytes: limits.aliasBytes }): Value {
  let isPlain = true;
  const value = load(text, start, (state) => {
    isPlain &&= readsAlikeInGo(state);
  });
  return isPlain ? (value as Value) : parseExactly(text, start, budget);
}

const COLON_FOLLOWS = /\s*:/y;

/** False where js-yaml's result needs work: anchors, merges, odd floats, and keys that are not strings. */
function readsAlikeInGo({ anchor, result, input, position }: ParserState): boolean {
  if (anchor !== null || result === MERGE) return false;
  if (typeof result === 'string') return true;
  if (typeof result === 'number' && !(Math.abs(result) <= Number.MAX_SAFE_INTEGER && 1 / result !== -Infinity)) {
    return false;
  }
  if (isFields(result)) return !Object.hasOwn(result, '[object Object]');
  COLON_FOLLOWS.lastIndex = position;
  return !COLON_FOLLOWS.test(input);
}

function load(text: string, start: Location, onNode: (state: ParserState) => void): unknown {
  const options: LoadOptions & { maxDepth: number } = {
    schema: dialect,
    json: true, // Of two equal keys the last wins.
    maxDepth: limits.depth + 2,
    listener(event, state) {
      if (event === 'close') onNode(state as ParserState);
    },
  };
  let documents: unknown[];
  try {
    documents = loadAll(text, null, options);
  } catch (error) {
    throw error instanceof YAMLException ? syntaxError(error, start) : error;
  }
  if (documents.slice(1).some((document) => document !== null)) {
    throw new UnflapError('syntax', 'a second document follows without a "---" line of its own', start);
  }
  return documents[0] ?? null;
}

export function tooDeep(location: Location): UnflapError {
  return new UnflapError('limit', `nested deeper than the limit of ${limits.depth} levels`, location);
}

function syntaxError({ reason, mark }: YAMLException, { file, line = 1 }: Location): UnflapError {
  const location = { file, line: line + (mark?.line ?? 0), column: (mark?.column ?? 0) + 1 };
  if (reason.includes('maxDepth')) return tooDeep(location);
  // An unquoted password that starts with * or ! would be quoted back as an alias or a tag.
  return new UnflapError('syntax', reason.replace(/^((?:unidentified|undeclared) [a-z ]+) ".*|: .*/s, '$1'), location);
}

interface Token {
  readonly value: Scalar | typeof MERGE;
  readonly isFloat: boolean;
  readonly line: number;
}

/**
 * js-yaml turns keys into strings, which loses their type and their order. So each scalar is swapped
 * for a unique token while parsing, and the tree is then built from the tokens by Go's rules.
 */
function parseExactly(text: string, start: Location, budget: AliasBudget): Value {
  const tokens = new Map<string, Token>();
  const root = load(text, start, (state) => {
    const value = state.result;
    if ((typeof value === 'object' && value !== null) || (typeof value === 'symbol' && value !== MERGE)) return;
    state.result = Symbol(tokens.size);
    tokens.set(String(state.result), { value, isFloat: state.tag === FLOAT_TAG, line: state.line });
  });
  // Without aliases a document costs at most this, so only what they add is charged.
  const bytesBefore = budget.bytes;
  budget.bytes += 16 * text.length;
  let line = 0;

  function fail(code: ErrorCode, reason: string): never {
    throw new UnflapError(code, reason, { file: start.file, line: (start.line ?? 1) + line });
  }

  function charge(content?: unknown): void {
    budget.bytes -= 16 + (typeof content === 'string' ? content.length : 0);
    if (budget.bytes < 0) fail('limit', `aliases expand past the limit of ${limits.aliasBytes / MEBIBYTE} MiB`);
  }

  function tokenOf(node: unknown): Token {
    const token = tokens.get(String(node));
    if (!token) fail('syntax', 'a key is a list or a map; is this a template that was not rendered?');
    charge(token.value);
    line = token.line;
    if (Number.isNaN(token.value)) fail('syntax', '.inf and .nan are not JSON; quote the value');
    return token;
  }

  function build(node: unknown, depth: number): Value {
    if (typeof node === 'symbol') {
      const { value } = tokenOf(node);
      return value === MERGE ? '<<' : typeof value === 'number' ? afterJson(value) : value;
    }
    charge();
    if (depth > limits.depth) throw tooDeep(start);
    if (Array.isArray(node)) return node.map((item) => build(item, depth + 1));
    return isFields(node) ? fill({}, node, depth) : null;
  }

  // A merge overwrites the keys before it, and the first of several maps wins.
  function fill(fields: Fields, node: unknown, depth: number): Fields {
    if (!isFields(node)) fail('syntax', '"<<" takes a map or a list of maps');
    if (depth > limits.depth) throw tooDeep(start);
    charge();
    for (const [token, child] of Object.entries(node)) {
      const { value: key, isFloat } = tokenOf(token);
      if (key === null) fail('syntax', 'a key is null; quote it');
      if (key === MERGE) for (const source of [child].flat().reverse()) fill(fields, source, depth + 1);
      else setField(fields, isFloat ? floatKey(Number(key)) : String(key), build(child, depth + 1));
    }
    return fields;
  }

  const value = build(root, 0);
  budget.bytes = Math.min(budget.bytes, bytesBefore);
  return value;
}
