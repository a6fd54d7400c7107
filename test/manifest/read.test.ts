import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readManifests } from '../../src/manifest/read.ts';
import { writeObjects } from '../../src/manifest/write.ts';
import { UnflapError } from '../../src/support/errors.ts';
import { decodeText } from '../../src/support/text.ts';
import { anyValue, sample } from '../support/arbitrary.ts';
import { objectsIn } from '../support/cases.ts';

const fixture = (name: string) => readFileSync(new URL(`../fixtures/dialect/${name}`, import.meta.url), 'utf8');
const head = 'apiVersion: v1\nkind: Secret\n';
const json = (name: string) => `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"${name}"}}`;
const names = (text: string) => objectsIn(text).map(({ metadata }) => Object(metadata).name);

describe('reading', () => {
  test('gives the objects that Argo CD reads, with exact 64-bit integers', () => {
    const objects = objectsIn(fixture('input.yaml'));
    const output = writeObjects(objects, 'json');
    const parseLines = (text: string) =>
      text
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));

    expect(parseLines(output)).toEqual(parseLines(fixture('expected.jsonl')));
    expect(output).toContain('9007199254740993,9223372036854775807,18446744073709551615');
    expect(output).toContain(String.raw`"a\u007fb\u0085c\u2028d\ufffee"`);
    expect(Object.hasOwn(Object(objects[1].spec), '__proto__')).toBe(true);
    expect(Object({}).polluted).toBeUndefined();
  });

  test('takes concatenated JSON objects, and YAML that merely starts with a brace', () => {
    expect(names(`${json('a')}${json('b}\\"')}\n\n ${json('c')}\n`)).toEqual(['a', 'b}"', 'c']);
    expect(names(`${json('a')}\n---\n${head}metadata: {name: b}`)).toEqual(['a', 'b']);
    expect(names('{apiVersion: v1, kind: Secret, metadata: {name: a}}')).toEqual(['a']);
  });

  test('flattens Lists in order', () => {
    const list = (items: string) => `{"apiVersion":"v1","kind":"List","items":${items}}`;
    expect(names(list(`[${json('a')},${list(`[${json('b')}]`)},${list('null')},${json('c')}]`))).toEqual([
      'a',
      'b',
      'c',
    ]);
  });

  test('knows where each object starts, or which template it came from', () => {
    const text = `# note\n\n${head}---\n# only a comment\n---\n${head}---\n# Source: app/templates/a.yaml\n${head}`;
    expect(readManifests(text, 'all.yaml').map(({ origin }) => origin)).toEqual([
      { file: 'all.yaml', line: 3 },
      { file: 'all.yaml', line: 8 },
      { file: 'app/templates/a.yaml' },
    ]);
  });

  const clean = `${head}stringData:\n  script: |\n    é\n    b\n---\n${head}type: Opaque\n`;
  test.each([
    ['CRLF', Buffer.from(clean.replaceAll('\n', '\r\n'))],
    ['a byte order mark', Buffer.from(`\ufeff${clean}`)],
    ['UTF-16LE', Buffer.from(`\ufeff${clean}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${clean}`, 'utf16le').swap16()],
    ['trailing spaces', Buffer.from(clean.replace(/(Secret|---|Opaque)\n/g, '$1  \n'))],
    ['no final newline', Buffer.from(clean.trimEnd())],
  ])('a file with %s reads like a clean one', (_, bytes) => {
    expect(objectsIn(decodeText(bytes, 'a.yaml'))).toEqual(objectsIn(clean));
  });

  test('refuses bytes that are not UTF-8, where a guess would change a value', () => {
    expect(() => decodeText(Buffer.from(clean, 'latin1'), 'a.yaml')).toThrow('a.yaml: not valid UTF-8');
  });
});

describe('bad input', () => {
  const levels = (count: number, line: (level: number) => string) =>
    Array.from({ length: count }, (_, level) => line(level + 1)).join('\n');

  test.each([
    [`${head}---\n${head}data:\n  a: b\n c: d`, 'a.yaml:8:2: bad indentation'],
    [`${head}--- text`, 'a.yaml:3: only a comment may follow "---"'],
    [`${head}...\n${head}`, 'a second document follows'],
    [`${head}type: {{ .Values.type }}`, 'is this a template that was not rendered?'],
    [`${head}data: {~: a}`, 'a.yaml:3: a key is null'],
    [`${head}data: {a: .inf}`, 'a.yaml:3: .inf and .nan are not JSON'],
    [`${head}data: {<<: 1}`, '"<<" takes a map'],
    [`\`\`\`yaml\n${head}\`\`\`\n`, 'a.yaml:1: this line is a Markdown code fence'],
    [`${head}---\n${head}\`\`\`\n`, 'a.yaml:6: this line is a Markdown code fence'],
    [head.replace(' ', '\u00a0'), 'a.yaml:1: this line has a non-breaking space'],
    [head.replaceAll(' ', '\u00a0'), 'a.yaml:1: this line has a non-breaking space'],
    [`${head}metadata:\n\u00a0\u00a0name: a\n`, 'a.yaml:4: this line has a non-breaking space'],
    [`${head}---\n${head}`.replaceAll('\n', '\r'), 'a.yaml: the lines end in a carriage return'],
    [`--- # a\n${head}`.replaceAll('\n', '\r'), 'a.yaml: the lines end in a carriage return'],
    [`${head}data: [${'{},'.repeat(250_000)}]`, 'a.yaml:1: this Secret has more than the limit of 250,000 values'],
    [`// A note\n${json('a')}`, 'a.yaml:1: neither YAML nor JSON has comments'],
    ['- a', 'a.yaml:1: the document is not a Kubernetes object: it is not a map'],
    ['apiVersion: v1', 'it has no "kind"'],
    ['kind: Secret', 'this Secret has no "apiVersion"'],
    [`${head}metadata: name`, 'the metadata of this Secret is not a map'],
    ['kind: List\nitems: [{}]', 'items[0] of the List'],
    [`${json('a')}\n${json('b')}\n${json('c').slice(0, -1)}`, 'a.yaml:3: not a complete JSON object'],
    [`${head}data: ${'['.repeat(100_000)}`, 'nested deeper than the limit of 200'],
    [`{"a":${'['.repeat(100_000)}`, 'nested deeper than the limit of 200'],
    [`${head}data: [${'{},'.repeat(2_100_000)}]`, 'a.yaml: more than the limit of 4 million'],
    [`${head}data: &self [*self]`, 'nested deeper than the limit of 200'],
    [
      `${head}a0: &a0 [x, x]\n${levels(40, (n) => `a${n}: &a${n} [*a${n - 1}, *a${n - 1}]`)}`,
      'aliases expand past the limit',
    ],
    [
      `${head}a0: &a0 {}\n${levels(40, (n) => `a${n}: &a${n} {<<: [*a${n - 1}, *a${n - 1}]}`)}`,
      'aliases expand past the limit',
    ],
    [
      levels(100, () => `---\n${head}a: &a ${'x'.repeat(2000)}\nb: [${'*a,'.repeat(400)}]`),
      'aliases expand past the limit',
    ],
  ])('%# is refused with its place and cause', (text, message) => {
    expect(() => readManifests(text, 'a.yaml')).toThrow(message);
  });

  test.each(['*hunter2', '!!int hunter2', '"hunter2', '!hunter2!x y', '!%hunter2 y', 'a: hunter2'])(
    'the error for %s holds no value',
    (value) => {
      expect(() => readManifests(`${head}stringData:\n  password: ${value}\n`)).toThrow(/^(?!.*hunter2)/s);
    },
  );

  test.each(['{password:hunter2}', '{password: a,hunter2}', '{"hunter2"}'])('%s is refused, and not quoted', (data) => {
    expect(() => readManifests(`${head}stringData: ${data}\n`)).toThrow(/^(?!.*hunter2).*not "key: value"/s);
  });

  test('a blank key, and a fence or a non-breaking space inside a value, are no slips', () => {
    const text = `${head}data: {a: null, b: }\nstringData:\n  c: |\n    \`\`\`\n    \u00a0d:\u00a0e\n`;
    expect(objectsIn(text)).toMatchObject([
      { data: { a: null, b: null }, stringData: { c: '```\n\u00a0d:\u00a0e\n' } },
    ]);
  });

  test('any text gives objects or an UnflapError', () => {
    const pieces = fc.constantFrom(
      head,
      json('a'),
      ...'{}[]"\'\\:,-#&*!|>%? \n\t'.split(''),
      '---\n',
      '<<: ',
      'a: ',
      '*a',
      '&a ',
      '1e9',
      '!!binary ',
      'items: ',
    );
    fc.assert(
      fc.property(fc.string({ unit: pieces, maxLength: 14 }), (text) => {
        try {
          writeObjects(objectsIn(text), 'yaml');
        } catch (error) {
          expect(error).toBeInstanceOf(UnflapError);
        }
      }),
      { seed: 3, numRuns: 5000 },
    );
  });
});

describe('writing', () => {
  test.each(['yaml', 'json'] as const)('%s reads back as the same objects', (format) => {
    fc.assert(
      fc.property(fc.array(anyValue.map(sample), { maxLength: 3 }), (objects) => {
        expect(objectsIn(writeObjects(objects, format))).toEqual(objects);
      }),
      { seed: 5, numRuns: 500 },
    );
  });

  test('YAML quotes only what some reader would misread, and keeps files readable', () => {
    const spec = {
      version: '1.2.3',
      day: '2024-01-02',
      answer: 'no',
      mode: '0644',
      script: 'a\nb\n',
      long: 'word '.repeat(40).trim(),
    };
    expect(writeObjects([sample(spec)], 'yaml')).toContain(
      `spec:\n  version: 1.2.3\n  day: "2024-01-02"\n  answer: "no"\n  mode: "0644"\n  script: |\n    a\n    b\n  long: ${spec.long}\n`,
    );
  });
});
