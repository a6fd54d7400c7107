import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { readManifests } from '../../src/manifest/read.ts';
import { UnflapError } from '../../src/support/errors.ts';
import { application, applicationSet, GIT, migrate, plugin, revert } from './support.ts';

const fixtures = join(import.meta.dirname, 'fixtures/migrate');
const read = (name: string) => readFileSync(join(fixtures, name), 'utf8');
const names = readdirSync(fixtures).filter((name) => name.includes('.native.'));

describe.each(names)('%s', (name) => {
  const [native, migrated] = [read(name), read(name.replace('native', 'migrated'))];

  test.each([
    ['as it is', (text: string) => text],
    ['with CRLF', (text: string) => text.replaceAll('\n', '\r\n')],
    ['without a last line end', (text: string) => text.trimEnd()],
  ])('migrates and reverts byte for byte %s', (_, saved) => {
    expect(migrate(saved(native))).toBe(saved(migrated));
    expect(revert(saved(migrated))).toBe(saved(native));
  });

  test('is left alone when it is already there', () => {
    expect(migrate(migrated)).toBe(migrated);
    expect(revert(native)).toBe(native);
  });
});

test('a comment at the margin stays in its block', () => {
  const text = application({ source: { path: 'app', helm: { values: 'a: b\n', skipCrds: true } } });
  const parameters = parse(migrate(text.replace('      skipCrds', '# off:\n$&'))).spec.source.plugin.parameters;
  expect(parameters).toEqual([{ name: 'helm', string: 'values: |\n  a: b\n# off:\nskipCrds: true\n' }]);
});

describe('reverting what was written by hand', () => {
  const specOf = (text: string) => readManifests(revert(text))[0]?.object.spec;

  test('lays the flat parameters over the block', () => {
    const parameters = [
      { name: 'values-files', array: ['b.yaml'] },
      { name: 'helm', string: 'valueFiles: [a.yaml]\nparameters: [{name: x, value: "1"}]' },
      { name: 'helm-parameters', map: { y: '2' } },
      { name: 'values', string: 'z: 3\n' },
      { name: 'kustomize-images', array: [] },
    ];
    expect(specOf(application({ source: { path: 'app', plugin: plugin(...parameters) } }))).toHaveProperty('source', {
      path: 'app',
      helm: {
        valueFiles: ['a.yaml', 'b.yaml'],
        parameters: [
          { name: 'x', value: '1' },
          { name: 'y', value: '2' },
        ],
        values: 'z: 3\n',
      },
    });
  });

  test('turns a single source with a chart into two', () => {
    const chart = { name: 'chart', map: { repoURL: 'https://charts.example.com', name: 'redis', version: '1.0.0' } };
    const files = { name: 'values-files', array: ['prod.yaml', '/common.yaml', '$chart/ha.yaml'] };
    const source = { repoURL: GIT, path: 'apps/redis', plugin: plugin(chart, files) };
    expect(specOf(application({ source }))).toHaveProperty('sources', [
      {
        repoURL: 'https://charts.example.com',
        chart: 'redis',
        targetRevision: '1.0.0',
        helm: { valueFiles: ['$values/apps/redis/prod.yaml', '$values/common.yaml', 'ha.yaml'] },
      },
      { repoURL: GIT, ref: 'values' },
    ]);
  });

  test('gives each repository a ref of its own', () => {
    const chart = { name: 'chart', map: { repoURL: 'https://charts.example.com', name: 'redis', version: '1.0.0' } };
    const sources = [GIT, `${GIT}/other`].map((repoURL) => ({
      repoURL,
      path: '.',
      plugin: plugin(chart, { name: 'values-files', array: ['/v.yaml'] }),
    }));
    expect(specOf(application({ sources }))).toMatchObject({
      sources: [
        { helm: { valueFiles: ['$values/v.yaml'] } },
        { repoURL: GIT, ref: 'values' },
        { helm: { valueFiles: ['$values1/v.yaml'] } },
        { repoURL: `${GIT}/other`, ref: 'values1' },
      ],
    });
  });
});

// The library that writes the samples leaves a colon at a line's end unquoted.
const text = fc.oneof(
  fc.stringMatching(/^[a-z][a-z0-9 #:'"\n{}|>-]{0,30}$/).filter((text) => !text.includes(':\n')),
  fc.constantFrom('yes', '1.10', 'a\n\n'),
);
const helm = fc.record(
  {
    releaseName: fc.constant('shop'),
    valueFiles: fc.constant(['a.yaml', 'b.yaml']),
    values: text,
    parameters: fc.array(fc.record({ name: fc.constant('a'), value: text }), { maxLength: 2 }),
    valuesObject: fc.dictionary(fc.constantFrom('a', 'b c', '#'), fc.oneof(text, fc.array(text), fc.integer())),
  },
  { requiredKeys: [], noNullPrototype: true },
);
const style = fc.record({
  indent: fc.integer({ min: 2, max: 5 }),
  indentSeq: fc.boolean(),
  lineWidth: fc.constantFrom(0, 30),
  collectionStyle: fc.constantFrom('any' as const, 'any' as const, 'flow' as const),
  version: fc.constant('1.1' as const),
});

test('any block in any style comes back byte for byte', () => {
  const property = fc.property(helm, style, fc.boolean(), (block, options, isLast) => {
    const source = isLast ? { path: 'app', helm: block } : { helm: block, path: 'app' };
    const native = stringify(parse(application({ source, project: 'default' })), options);
    const migrated = migrate(native);
    const [{ string }] = parse(migrated).spec.source.plugin.parameters;
    expect(parse(string, { version: '1.1' })).toEqual(parse(native).spec.source.helm);
    expect(revert(migrated)).toBe(native);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('damaged files are rewritten or refused, and nothing else', () => {
  const originals = [...readdirSync(fixtures).map(read), applicationSet({ helm: { values: '{{.a}}' } })];
  const damage = fc.tuple(
    fc.nat(),
    fc.nat(12),
    fc.constantFrom('', '\n', ' ', '#', ': ', '- ', '[', '"', '&a ', '*a', '{{', '~'),
  );
  const property = fc.property(fc.constantFrom(...originals), fc.array(damage, { maxLength: 3 }), (original, edits) => {
    const damaged = edits.reduce((text, [at, length, insert]) => {
      const start = at % text.length;
      return text.slice(0, start) + insert + text.slice(start + length);
    }, original);
    for (const rewrite of [migrate, revert]) {
      try {
        rewrite(damaged);
      } catch (error) {
        if (!(error instanceof UnflapError)) throw error;
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
