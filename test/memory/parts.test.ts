import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { normalizeRepoUrl } from '../../src/argocd/repo-url.ts';
import { carry } from '../../src/memory/compare/carry.ts';
import { linesOf, toBase64, tokensOf } from '../../src/memory/compare/text.ts';
import { withEndpoint } from '../../src/memory/lookups/endpoint.ts';
import { DAY_MS, withServed } from '../../src/memory/policy.ts';
import { atAnotherTime, hazardsOf } from '../../src/memory/sampling/hazards.ts';
import { parseRecord, type StateRecord, seal } from '../../src/memory/stores/record.ts';
import { UnflapError } from '../../src/support/errors.ts';

const SEEDED = { seed: 4, numRuns: 500 };
const identity = { app: 'a', namespace: 'n', chart: 'c', release: 'r' };
const empty: StateRecord = { identity, owner: { project: 'p', repo: 'u' }, values: [], renders: [] };

describe('carrying a generated value into a new render', () => {
  /** Passwords as `randAscii` and `randAlphaNum` make them. fast-check's own strings are too much alike. */
  function* passwords(alphabet: string) {
    for (let state = 1; ; ) {
      yield Array.from({ length: 24 }, () => {
        state = (state * 48271) % 2147483647;
        return alphabet[state % alphabet.length];
      }).join('');
    }
  }
  const ASCII = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index)).join('');
  type Text = (password: string) => string;

  test.each<[string, string, Text, Text]>([
    ['alone', ASCII, (p) => p, (p) => p],
    ['in a file that gains a line', ASCII, (p) => `a = 1\nkey = ${p}\n`, (p) => `a = 2\nb = 3\nkey = ${p}\n`],
    ['under base64', ASCII, (p) => toBase64(`key: ${p}\nv: 1`), (p) => toBase64(`key: ${p}\nv: 2`)],
    ['in a line that changes', ASCII.replace(/[\W_]/g, ''), (p) => `db://u:${p}@one`, (p) => `db://u:${p}@two.example`],
  ])('a password %s', (_, alphabet, before, after) => {
    const source = passwords(alphabet);
    for (let run = 0; run < 300; run++) {
      const [old, fresh, twin] = [0, 1, 2].map(() => String(source.next().value));
      expect(carry(after(fresh), after(twin), before(old))).toBe(after(old));
    }
  });

  test('lines with the same start keep their own values', () => {
    const file = (a: string, b: string) => `key = ${a}\nkey2 = ${b}\n`;
    expect(carry(file('aaaa', 'bbbb'), file('cccc', 'dddd'), 'key2 = ffff\nkey = eeee\n')).toBe(file('eeee', 'ffff'));
  });

  test('a list gains an item, and a map keeps its random key', () => {
    expect(carry(['-v', '--id=aaaa'], ['-v', '--id=bbbb'], ['--id=cccc'])).toEqual(['-v', '--id=cccc']);
    expect(carry({ a: 2, xxxx: 'on' }, { a: 2, yyyy: 'on' }, { a: 2, zzzz: 'on' })).toEqual({ a: 2, zzzz: 'on' });
  });

  test('it does not guess between two earlier values', () => {
    expect(carry('v2\nkey = aaaaaa\n', 'v2\nkey = bbbbbb\n', 'key = cccccc\nkey = dddddd\n')).toBeUndefined();
  });

  test('any text splits without loss, and a render carried into itself is unchanged', () => {
    const piece = fc.oneof(
      fc.string(),
      fc.constantFrom('\n', '-----BEGIN A-----', '-----END A-----', '2030-01-02', 'YQ=='),
    );
    const text = fc.array(piece).map((pieces) => pieces.join(''));
    const property = fc.property(text, text, (fresh, twin) => {
      expect([linesOf(fresh).join(''), tokensOf(fresh).join('')]).toEqual([fresh, fresh]);
      expect([fresh, undefined]).toContain(carry(fresh, twin, fresh));
    });
    fc.assert(property, SEEDED);
  });
});

describe('hazards', () => {
  const found = (text: string, library = '') => {
    const hazards = hazardsOf([
      { name: 'templates/a.yaml', text },
      { name: 'templates/_lib.tpl', text: library },
    ]);
    return Object.keys(hazards).filter((name) => hazards[name as keyof typeof hazards]);
  };

  test.each([
    ['{{ include "key" . }}', '{{ define `key` }}{{ uuidv4 }}{{ end }}'],
    ['{{ include (print $.Template.BasePath "/_lib.tpl") . }}', 'key = {{ uuidv4 }}'],
  ])('%s reaches what follows an unused definition', (text, library) => {
    expect(found(text, `{{ define "unused" }}{{ end }}${library}`)).toEqual(['random']);
  });

  test.each([
    ['{{ .Values.keys }} {{ $values := "now" }} now {{/* uuidv4 */}}', []],
    ['{{ keys . | sortAlpha }}', []],
    ['{{ range keys . }}', ['order', 'chance']],
    ['{{ randNumeric 1 }}', ['random', 'chance']],
    ['{{ tpl "{{ .a }}" (dict "a" (genCA "a" 1)) }}', ['random']],
    ['{{ date "2006" $.Release.Time }}', ['clock']],
    ['{{(lookup "v1" "Secret" "" "")}}', ['lookup']],
  ])('%s has %j', (text, hazards) => expect(found(text)).toEqual(hazards));

  test('a definition counts only where it can be included', () => {
    const library = '{{ define "a" }}{{ include "b" . }}{{ end }}{{ define "b" }}{{ uuidv4 }}{{ end }}';
    expect(found('{{ include "other" . }}', library)).toEqual([]);
    expect(found('{{ include "a" . }}', library)).toEqual(['random']);
    expect(found('{{ include $name . }}', library)).toEqual(['random']);
  });

  test('a template that does not tell the time is copied as it is', () => {
    const text = fc
      .array(fc.oneof(fc.string(), fc.constantFrom('{{', '}}', '"', '`', '/*', '.now')))
      .map((parts) => parts.join(''));
    fc.assert(
      fc.property(text, (template) => void expect(atAnotherTime(template)).toBe(template)),
      SEEDED,
    );
  });
});

test('the lookup endpoint answers only who knows its secret, and only during the render', async () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { namespace: 'n', name: 'db' } };
  const url = await withEndpoint([secret], { kubeVersion: '1.33', apiVersions: [] }, async (endpoint) => {
    const path = '/api/v1/namespaces/n/secrets/db';
    expect(await (await fetch(endpoint.url + path)).json()).toEqual(secret);
    expect((await fetch(new URL(path, endpoint.url))).status).toBe(404);
    return endpoint.url + path;
  });
  await expect(fetch(url)).rejects.toThrow();
});

test('past 20 sets of inputs the least recently served go, but none served in the last week', () => {
  const serve = (record: StateRecord, inputs: number, day: number) => {
    const fresh = {
      inputs: `${inputs}`,
      request: '',
      snapshot: { id: 'a', parts: 1 },
      certificates: [],
      unheld: [],
      servedAt: 0,
    };
    return withServed(record, record.renders.find((render) => render.inputs === fresh.inputs) ?? fresh, day * DAY_MS);
  };
  let record: StateRecord = { ...empty, values: [{ kind: 'Secret', namespace: '', name: 'a', key: 'k', value: 'v' }] };
  for (let inputs = 0; inputs < 30; inputs++) record = serve(record, inputs, 1);
  expect(serve(record, 0, 8).renders).toHaveLength(30);
  const later = serve(record, 0, 10);
  expect(later.renders.map(({ inputs }) => Number(inputs))).toEqual([
    0,
    ...Array.from({ length: 19 }, (_, index) => 29 - index),
  ]);
  expect(later.values).toEqual(record.values);
  expect(serve(later, 0, 10.5)).toBe(later);
});

test('a changed record is refused as damaged, never misread', () => {
  const sealed = seal(JSON.stringify(empty));
  const flipped = fc
    .tuple(fc.nat(sealed.length - 1), fc.nat(255))
    .map(([at, byte]) => Buffer.from(sealed.with(at, byte)));
  const foreign = fc.json().map((json) => Buffer.concat([Buffer.from('unflap state 1\n'), gzipSync(json)]));
  const property = fc.property(fc.oneof(flipped, foreign, fc.uint8Array().map(Buffer.from)), (bytes) => {
    let record: unknown;
    try {
      record = parseRecord(bytes, 'the record');
    } catch (error) {
      return void expect(error).toBeInstanceOf(UnflapError);
    }
    expect(record).toEqual(empty);
  });
  fc.assert(property, SEEDED);
});

test.each([
  ['https://user:token@Git.example/a/b.git', 'https://git.example/a/b/'],
  ['git@git.example:a/b.git', 'ssh://git@git.example/a/b'],
])('%s is the repository %s', (one, other) => {
  expect(normalizeRepoUrl(one)).toBe(normalizeRepoUrl(other));
  expect(normalizeRepoUrl(normalizeRepoUrl(one))).toBe(normalizeRepoUrl(one));
  expect(normalizeRepoUrl(one)).not.toBe(normalizeRepoUrl(`${other}c`));
});
