import { isFields, type Value } from '../manifest/value.ts';
import { toYaml } from '../manifest/write.ts';
import { type Expectation, unmetExpectation } from '../schema/expected-type.ts';
import type { Schema } from '../schema/model.ts';
import { type Node, pathOf } from '../schema/walk.ts';
import type { Diagnosis, Remedy } from './diagnosis.ts';
import type { Subject } from './subject.ts';
import { fieldSnippet } from './support/remedies.ts';

export const wrongType: Diagnosis = {
  name: 'wrong-type',
  ofField(node, subject) {
    const { schema, value } = node;
    const expected = unmetExpectation(node);
    if (!schema || !expected) return undefined;
    const isText = typeof value === 'string' && typeof expected.example === 'string';
    return {
      severity: 'error',
      message: isText ? `This is not ${expected.noun}.` : `Expected ${expected.noun}, but this is ${nounOf(value)}.`,
      consequence: 'The cluster refuses the object, and the sync fails.',
      remedy: remedyFor(node, schema, expected, subject),
    };
  },
};

function nounOf(value: Value): string {
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  return typeof value === 'bigint' ? 'a number' : `a ${typeof value}`;
}

function remedyFor(node: Node, schema: Schema, expected: Expectation, subject: Subject): Remedy {
  const { key, value } = node;
  const path = pathOf(node);
  const write = (text: string, fixed: Value): Remedy => ({ text, snippet: fieldSnippet(subject, path, fixed) });

  if (schema.type === 'string' && typeof value !== 'object') {
    const spelling = subject.application.locate?.(subject.origin, path)?.spelling;
    // YAML has read yes as true, and 1.10 as 1.1.
    return write(
      spelling ? 'Quote it.' : 'Put quotes around the value as the source has it, such as "yes" or "1.10".',
      spelling ?? String(value),
    );
  }
  if (schema.type === 'bytes' && subject.groupKind === 'Secret') {
    return {
      text: 'Encode it, or move it to stringData, which takes plain text.',
      snippet: fieldSnippet(subject, ['stringData'], { [key]: 'text' }),
    };
  }
  const unquoted = typeof value === 'string' ? unquote(value) : undefined;
  if (unquoted !== undefined && expected.accepts(unquoted)) return write('Remove the quotes.', unquoted);
  const isItem = !isFields(value) || Object.keys(value).every((field) => schema.items?.fields().has(field));
  if (schema.type === 'list' && isItem) return write('Make it an item of a list.', [value]);
  return {
    text: `Write ${expected.noun}. For example:`,
    snippet: toYaml(typeof key === 'string' ? { [key]: expected.example } : [expected.example]),
  };
}

function unquote(text: string): Value | undefined {
  if (/^(?:true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  // A file's mode, such as 0644.
  if (/^0[0-7]{3,4}$/.test(text)) return Number.parseInt(text, 8);
  return /^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$/.test(text) ? Number(text) : undefined;
}
