import { type ErrorCode, type Location, UnflapError } from '../support/errors.ts';
import { limits, MEBIBYTE } from '../support/limits.ts';
import { FLOAT_TAG, MERGE } from './dialect.ts';
import { load, tooDeep } from './load.ts';
import { afterJson, floatKey } from './scalars.ts';
import { type Fields, isFields, type Scalar, setField, type Value } from './value.ts';

/** Shared by the documents of one stream, so that many small ones cannot add up past the limit. */
export interface AliasBudget {
  bytes: number;
}

// To Go, `[::]` and `[s3:]` hold text, not a key. While parsing, noncharacters stand in for that colon.
const COLON_IN_TEXT = /(?<![\s"'\]}]):(?=[,\]}])/g;
const HIDDEN_COLON = '\ufdd0\ufdef';

function costOf(content: unknown): number {
  return 16 + (typeof content === 'string' ? content.length : 0);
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
export function loadExactly(text: string, start: Location, budget: AliasBudget): Value {
  const tokens = new Map<string, Token>();
  const bytesBefore = budget.bytes;
  const root = load(text.replace(COLON_IN_TEXT, HIDDEN_COLON), start, (state) => {
    const { result } = state;
    if (typeof result === 'symbol' && result !== MERGE) return;
    // Every node is charged later. Credit the literal ones now, so that only what aliases add counts.
    if (state.kind !== null || result === null) budget.bytes += costOf(result);
    if (typeof result === 'object' && result !== null) return;
    const value = typeof result === 'string' ? result.replaceAll(HIDDEN_COLON, ':') : result;
    state.result = Symbol(tokens.size);
    tokens.set(String(state.result), { value, isFloat: state.tag === FLOAT_TAG, line: state.line });
  });
  let line = 0;

  function fail(code: ErrorCode, reason: string): never {
    throw new UnflapError(code, reason, { file: start.file, line: (start.line ?? 1) + line });
  }

  function charge(content?: unknown): void {
    budget.bytes -= costOf(content);
    if (budget.bytes < 0) fail('limit', `aliases expand past the limit of ${limits.aliasBytes / MEBIBYTE} MiB`);
  }

  function enter(depth: number): void {
    if (depth > limits.depth) throw tooDeep(start);
    charge();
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
    if (isFields(node)) return fill({}, node, depth);
    enter(depth);
    return Array.isArray(node) ? node.map((item) => build(item, depth + 1)) : null;
  }

  // A merge overwrites the keys before it, and the first of several maps wins.
  function fill(fields: Fields, node: unknown, depth: number): Fields {
    if (!isFields(node)) fail('syntax', '"<<" takes a map or a list of maps');
    enter(depth);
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
