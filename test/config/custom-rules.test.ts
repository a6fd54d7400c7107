import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { formatPath } from '../../src/manifest/path.ts';
import { canonicalDuration } from '../../src/rules/custom/duration.ts';
import { findAll, parsePattern } from '../../src/rules/custom/pattern.ts';
import { objectsIn } from '../support/cases.ts';
import { normalizeWith, objectsWith, widget } from './support.ts';

const rule = (fields: string) => `rules: [{name: mine, ${fields}}]`;

describe('a custom rule', () => {
  it.each([
    ['action: drop, path: "spec.a[*].b"', '{a: [{b: 1, c: 2}, 3], b: 4}', '{a: [{c: 2}, 3], b: 4}'],
    ['action: drop, path: "spec.a[n=1,m=x]"', '{a: [{"n": 1, m: x}, {"n": 1}, {"n": 1, m: x}]}', '{a: [{"n": 1}]}'],
    [`action: drop, path: 'spec.*["a.b/c"]'`, '{p: {a.b/c: 1, a: 2}}', '{p: {a: 2}}'],
    ['action: drop, path: spec.__proto__', '{__proto__: 1, a: 2}', '{a: 2}'],
    ['action: drop, path: spec.a, match: {kind: Gadget}', '{a: 1}', '{a: 1}'],
    ['action: drop-empty, path: spec.*', '{a: "", b: 0, c: false, d: [], e: {}, f: null, g: [0]}', '{g: [0]}'],
    ['action: drop-empty, path: spec.**', '{a: {b: {c: ""}}, d: [{}, {e: 1}, {}]}', '{d: [{e: 1}]}'],
    ['action: drop-empty, path: spec.**.in', '{in: {}, a: [{in: {}, out: {}}]}', '{a: [{out: {}}]}'],
    [
      'action: default, path: "spec.a[*].b", value: 1',
      '{a: [{}, {b: 0}, {b: null}, 2]}',
      '{a: [{b: 1}, {b: 0}, {b: 1}, 2]}',
    ],
    ['action: default, path: spec.a.b, value: 1', '{}', '{}'],
    ['action: default, path: spec.a, value: 9007199254740993', '{}', '{a: 9007199254740993}'],
    ['action: sort, path: spec.*', '{a: [b, B, a], b: [10, 9], c: 1}', '{a: [B, a, b], b: [9, 10], c: 1}'],
    ['action: sort, path: spec.a, by: k', '{a: [{k: 2, i: 1}, {k: 1}, {k: 2}]}', '{a: [{k: 1}, {k: 2, i: 1}, {k: 2}]}'],
    ['action: quantity, path: spec.*', '{a: 2000m, b: 0.5, c: lots}', '{a: "2", b: 500m, c: lots}'],
    ['action: duration, path: spec.*', '{a: 90m, b: 1d, c: 5}', '{a: 1h30m0s, b: 1d, c: 5}'],
  ])('with %s', async (fields, before, after) => {
    expect(await objectsWith(rule(fields), widget(before))).toEqual(objectsIn(widget(after)));
    expect(await objectsWith(rule(fields), widget(after))).toEqual(objectsIn(widget(after)));
  });

  it('is one rule for all entries of a name, recorded and switched under it', async () => {
    const config =
      'rules: [{name: mine, action: drop, path: spec.a, reason: Why.}, {name: mine, action: drop, path: spec.b}]';
    const { manifests, rules } = await normalizeWith(config, widget('{a: 1, b: 2}'));
    expect(manifests[0].changes.map((change) => change.rule)).toEqual(['mine', 'mine']);
    expect(rules.filter(({ name }) => name === 'mine')).toMatchObject([{ reason: 'Why.' }]);
    expect((await objectsWith(config, widget('{a: 1}'), { disable: ['mine'] }))[0].spec).toEqual({ a: 1 });
  });

  it.each([
    'action: drop, path: "**.name"',
    'action: drop, path: "*"',
    'action: default, path: metadata.namespace, value: b',
  ])('cannot make it another object with %s', async (fields) => {
    await expect(objectsWith(rule(fields), widget('{}'))).rejects.toThrow('rule "mine" would change the apiVersion');
  });
});

describe('a path', () => {
  it.each([
    '',
    '.',
    'a.',
    'a..b',
    'a b',
    'a[',
    'a[]',
    'a[-1]',
    'a["b]',
    "a['b']",
    'a*',
    '***',
    '**.a.**',
    'a[0]b',
    '/a/b',
  ])('is not %j', (text) => expect(parsePattern(text)).toBeUndefined());

  it('reads back any path that explain prints', () => {
    const paths = fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.string(), fc.nat(99)), { minLength: 1 });
    fc.assert(
      fc.property(paths, (path) => void expect(parsePattern(formatPath(path))).toEqual(path)),
      { seed: 1, numRuns: 1000 },
    );
  });

  it('finds each value once, or is refused, whatever the text', () => {
    const texts = fc.string({ unit: fc.constantFrom(...'a.*[]"\\=,0 u', '**', '[*]', '.a'), maxLength: 8 });
    fc.assert(
      fc.property(texts, (text) => {
        const found = findAll({ a: [{ a: { a: 0 } }, [0]] }, parsePattern(text) ?? []).map(({ path }) =>
          formatPath(path),
        );
        expect(new Set(found).size).toBe(found.length);
      }),
      { seed: 1, numRuns: 5000 },
    );
  });
});

describe('a duration', () => {
  it.each([
    ['2160h', '2160h0m0s'],
    ['1.5h', '1h30m0s'],
    ['+60s', '1m0s'],
    ['30s1m', '1m30s'],
    ['1500ms', '1.5s'],
    ['.1s', '100ms'],
    ['1100ns', '1.1µs'],
    ['10us', '10µs'],
    ['-0', '0s'],
    ['-1.s', '-1s'],
    ['9223372036854775807ns', '2562047h47m16.854775807s'],
    ...['', '1', '-', '.s', '1d', '1h ', '1H', '9223372036854775808ns'].map((text) => [text, undefined]),
  ])('%j is %j', (text, canonical) => expect(canonicalDuration(text as string)).toBe(canonical));

  it('stays as it is once canonical, whatever the text', () => {
    const texts = fc.string({ unit: fc.constantFrom(...'0159.-+hms', 'ms', 'us', 'ns'), maxLength: 8 });
    fc.assert(
      fc.property(texts, (text) => {
        const canonical = canonicalDuration(text) ?? '0s';
        expect(canonicalDuration(canonical)).toBe(canonical);
      }),
      { seed: 1, numRuns: 5000 },
    );
  });
});

describe('the ready-made sets', () => {
  it('write a Certificate’s durations, once enabled', async () => {
    const yaml = 'apiVersion: cert-manager.io/v1\nkind: Certificate\nspec: {duration: 2160h, renewBefore: 15m}';
    expect(await objectsWith('disable: [cert-manager]', yaml)).toEqual(objectsIn(yaml));
    const [{ spec }] = await objectsWith('', yaml);
    expect(spec).toEqual({ duration: '2160h0m0s', renewBefore: '15m0s' });
  });

  const application = (spec: string) => `apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec: ${spec}`;
  it.each([
    ['{source: {repoURL: "", path: "", directory: {recurse: false, jsonnet: {}}}}', '{source: {repoURL: ""}}'],
    [
      '{sources: [{helm: {parameters: [{name: a, value: "", forceString: false}], skipCrds: false}}]}',
      '{sources: [{helm: {parameters: [{name: a}]}}]}',
    ],
    [
      '{ignoreDifferences: [{group: "", kind: Secret}], syncPolicy: {syncOptions: []}}',
      '{ignoreDifferences: [{kind: Secret}]}',
    ],
    [
      '{syncPolicy: {automated: {enabled: false}, retry: {limit: 0}}}',
      '{syncPolicy: {automated: {enabled: false}, retry: {}}}',
    ],
    ['{revisionHistoryLimit: 0, syncPolicy: {automated: {}}, source: {plugin: {}}}', undefined],
    ['{source: {helm: {valuesObject: {a: "", b: {}}}, kustomize: {patches: [{target: {}}]}}}', undefined],
    ['{source: {plugin: {env: [{name: A, value: ""}], parameters: [{name: b, string: ""}]}}}', undefined],
  ])('write the Application %s as Argo CD does', async (before, after = before) => {
    expect(await objectsWith('', application(before))).toEqual(objectsIn(application(after)));
  });

  it.each([
    ['v2.14.1', {}],
    ['3.3', {}],
    ['3.4.0', { prune: false }],
    ['3.10', { prune: false }],
    [undefined, { prune: false }],
  ])('leave of prune: false what Argo CD %s does', async (version, automated) => {
    const yaml = application('{syncPolicy: {automated: {prune: false}}}');
    const [{ spec }] = await objectsWith('enable: [argocd-applications]', yaml, {}, { UNFLAP_ARGOCD_VERSION: version });
    expect(spec.syncPolicy).toEqual({ automated });
  });
});
