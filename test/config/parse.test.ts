import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseConfig } from '../../src/config/parse.ts';
import { parseYaml } from '../../src/manifest/yaml.ts';
import { UnflapError } from '../../src/support/errors.ts';
import { folderWith, outputOf, projectRoot, run } from '../support/run.ts';
import { deployment, normalizeWith, widget } from './support.ts';

const rule = (fields: string) => `rules:\n  - name: mine\n    ${fields.replaceAll('; ', '\n    ')}\n`;

const FULL = `enable: [cert-manager]
disable: [argo-workflows]
overrides:
  - match: {group: apps, kind: [Deployment], name: web-*, labels: {tier: front}}
    disable: [mine, all]
${rule('reason: Why.; match: {kind: Widget}; path: ["spec.a[*].b", spec.**.c]; action: default; value: {n: 1}')}`;

/** The JSON Schema refuses these too. */
const MISSHAPEN = [
  ['disable: []\nenabel: []', '2:1: unknown field "enabel"; did you mean "enable"?'],
  ['disable: nulls', '1:1: disable: expected a list'],
  ['disable:\n  - nulls\n  - [x]', '3:5: disable[1]: expected a name'],
  ['- nulls', '1:1: expected a map'],
  ['overrides:\n  - disable: [nulls]', '2:5: overrides[0].match: is required'],
  ['overrides:\n  - match:\n      knid: Job', '3:7: overrides[0].match: unknown field "knid"; did you mean "kind"?'],
  ['overrides:\n  - match: {labels: {on-call: yes}}', '2:22: overrides[0].match.labels.on-call: expected a string'],
  [rule('path: a; action: dorp'), '4:5: rules[0].action: unknown action "dorp"; did you mean "drop"?'],
  [rule('action: drop'), '2:5: rules[0].path: is required'],
];

const SENSELESS = [
  ['rules: [{name: nulls, path: a, action: drop}]', '1:10: rules[0].name: this name is taken'],
  [
    'disable:\n  - nulls\n  - quantites',
    '3:5: disable[1]: unknown rule or finding "quantites"; did you mean "quantities"?',
  ],
  ['enable: [all]', '1:10: enable[0]: unknown rule or finding "all"'],
  ['overrides: [{match: {}, enable: [nul]}]', '1:34: overrides[0].enable[0]: unknown rule or finding'],
  ['disable: [nulls]\ndisable: [quantities]', '2:1: this key is given twice'],
  ['disable: [nulls\nenable: []', '2:1: missed comma'],
  [rule('path: a..b; action: drop'), '3:5: rules[0].path: expected a path'],
  [rule('path: [a, "b["]; action: drop'), '3:15: rules[0].path[1]: expected a path'],
  [rule('path: a; action: default'), '2:5: rules[0].value: is required by the action "default"'],
  [rule('path: a.*; action: default; value: 1'), '3:5: rules[0].path: the action "default" needs a path that ends'],
  [rule('path: a; action: drop; value: 1'), '5:5: rules[0].value: is allowed only with the action "default"'],
  [rule('path: a; action: drop; by: b'), '5:5: rules[0].by: is allowed only with the action "sort"'],
];

describe('parseConfig', () => {
  it.each([...MISSHAPEN, ...SENSELESS])('locates the mistake in %j', (text, message) => {
    expect(() => parseConfig(text, 'c.yaml')).toThrow(`c.yaml:${message}`);
  });

  it.each(['', '# nothing yet\n', '---\n', 'enable:\n'])('takes %j for an empty configuration', (text) => {
    expect(parseConfig(text, 'c.yaml')).toEqual({});
  });

  it('knows the custom rules of the configurations beneath', () => {
    expect(() => parseConfig('disable: [mine]', 'c.yaml')).toThrow('unknown rule');
    expect(parseConfig('disable: [mine]', 'c.yaml', [parseConfig(FULL, 'base')])).toEqual({ disable: ['mine'] });
  });

  it('refuses a second document, a huge file and an alias that holds itself', () => {
    expect(() => parseConfig('enable: []\n---\ndisable: []', 'c')).toThrow('second document');
    expect(() => parseConfig('#'.repeat(70_000), 'c')).toThrow('limit of 64 KiB');
    expect(() => parseConfig(rule('path: a; action: default; value: &v [*v]'), 'c')).toThrow(UnflapError);
  });

  it('works or fails with an UnflapError, whatever is done to the text', async () => {
    const pieces = [...'[]{}:,*&!|>"\'#?-\n\t. =', '__proto__', '<<: ', '&a ', '*a', 'null', '1e999', '**'];
    const edit = fc.tuple(fc.nat(FULL.length), fc.nat(12), fc.constantFrom('', ...pieces));
    const objects = deployment('name: web-1') + widget('{a: [{}, 1, null], c: []}');
    const property = fc.asyncProperty(fc.array(edit, { maxLength: 3 }), async (edits) => {
      const text = edits.reduce((all, [at, cut, piece]) => all.slice(0, at) + piece + all.slice(at + cut), FULL);
      await normalizeWith(text, objects).catch((error) => expect(error).toBeInstanceOf(UnflapError));
    });
    await fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

describe('unflap.schema.json', () => {
  const shipped = readFileSync(join(projectRoot, 'unflap.schema.json'), 'utf8');
  const accepts = (text: string) => new Ajv().validate(JSON.parse(shipped), parseYaml(text, { file: 'c' }));

  it('is what "npm run schema:config" writes', async () => {
    const file = join(folderWith(), 'schema.json');
    await outputOf(run('node_modules/.bin/tsx', ['scripts/schema/config.ts', file], { cwd: projectRoot }));
    expect(shipped).toBe(readFileSync(file, 'utf8'));
  });

  it('accepts a configuration that uses everything', () => {
    expect(accepts(`${FULL}crds: [crds.json]`)).toBe(true);
  });

  it.each(MISSHAPEN)('refuses %j', (text) => {
    expect(accepts(text)).toBe(false);
  });
});
