import { dump, type Schema, Type } from 'js-yaml';
import { cachedIn } from '../support/cached.ts';
import { dialect } from './dialect.ts';
import { type Fields, isZero, type Scalar, type Value } from './value.ts';

// Strings to Go, but dates and numbers to the other readers that our output is piped to.
const AMBIGUOUS_ELSEWHERE =
  /^(?:\d{4}-\d\d?-\d\d?(?:$|[Tt\s])|=$|[-+]?[\d.][\d._]*(?:[eE][-+]?\d+)?$|[-+]?0[xob][\da-fA-F_]+$)/;

const writerDialect: Schema = dialect.extend({
  implicit: [
    new Type('!ambiguous', {
      kind: 'scalar',
      resolve: (text: string) => AMBIGUOUS_ELSEWHERE.test(text) && !/^\d+(?:\.\d+){2,}$/.test(text),
    }),
  ],
});

function dumpValue(value: Value): string {
  return dump(value, { schema: writerDialect, lineWidth: -1, noRefs: true, quotingType: '"' });
}

/** Past 1,024 characters a key needs a form of its own. */
const LONGEST_SIMPLE_KEY = 1000;

type Block = Exclude<Value, Scalar>;

/**
 * Gives a function that writes a value as `dump` would, in half the time. js-yaml still writes every scalar,
 * but once: `dump` would quote each of a CRD's repeated strings anew, and copy it at every level above it.
 */
export function yamlWriter(): (value: Value) => string {
  const scalar = cachedIn(new Map<Value, string>(), dumpValue);
  const label = cachedIn(new Map<string, string>(), (key) => `${scalar(key).slice(0, -1)}:`);
  let parts: string[] = [];

  /** The line is indented already. */
  function writeBlock(block: Block, indent: string): void {
    const inner = `${indent}  `;
    let lead = '';
    for (const key in block) {
      const item = (block as Fields)[key] as Value;
      const start = Array.isArray(block) ? '-' : label(key);
      if (start.length > LONGEST_SIMPLE_KEY || start.includes('\n')) {
        parts.push(lead, hang(dumpValue({ [key]: item }), indent));
      } else if (isBlock(item)) {
        parts.push(lead, start, start === '-' ? ' ' : `\n${inner}`);
        writeBlock(item, inner);
      } else parts.push(lead, start, ' ', hang(scalar(item), indent));
      lead = indent;
    }
  }

  return (value) => {
    if (!isBlock(value)) return dumpValue(value);
    parts = [];
    writeBlock(value, '');
    return parts.join('');
  };
}

function isBlock(value: Value): value is Block {
  return typeof value === 'object' && value !== null && !isZero(value);
}

/** Indents each line but the first. */
function hang(text: string, indent: string): string {
  return text.indexOf('\n') === text.length - 1 ? text : text.replace(/\n(?=[^\n])/g, `\n${indent}`);
}
