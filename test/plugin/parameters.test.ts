import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parameterTypes, readParameters } from '../../src/argocd/parameters.ts';
import { UnflapError } from '../../src/support/errors.ts';
import { projectRoot } from '../support/run.ts';

test('plugin.yaml announces every parameter with its type, a title and help, and neither discovery nor a version', () => {
  const { spec } = parse(readFileSync(join(projectRoot, 'plugin.yaml'), 'utf8'));
  const announced: Record<string, string>[] = spec.parameters.static;
  expect(Object.fromEntries(announced.map((one) => [one.name, one.collectionType ?? 'string']))).toEqual(
    parameterTypes,
  );
  for (const { title, tooltip } of announced)
    expect([title, tooltip]).toEqual([expect.any(String), expect.any(String)]);
  expect(Object.keys(spec).sort()).toEqual(['generate', 'parameters', 'preserveFileMode', 'provideGitCreds']);
});

const helm = (string: string) => ({ name: 'helm', string });

test.each([
  [[{ name: 'value-files', array: ['a'] }], 'unknown parameter "value-files"; did you mean "values-files"?'],
  [[helm('valuesFiles: [a]')], 'parameter "helm": unknown field "valuesFiles"; did you mean "valueFiles"?'],
  [[helm('parameters: [{name: a, vaule: b}]')], 'parameters[0]: unknown field "vaule"; did you mean "value"?'],
  [[helm('parameters: [{name: a, value: 123456}]')], /parameters\[0\].value: expected a string; quote it$/],
  [[helm('constructor: a')], 'unknown field "constructor"'],
  [[helm('__proto__: a')], 'unknown field "__proto__"'],
  [[helm('version: v2')], 'version: expected "v3" or "v4"'],
  [[helm('- a')], 'parameter "helm": expected a map'],
  [[helm('a: b\nc: [')], /^parameter "helm":\d+:\d+: /],
  [[helm('skipCrds: true\n---\nskipTests: true')], 'expected one YAML document'],
  [[helm(''), helm('')], 'parameter "helm" is given twice'],
  [[{ name: 'values-files', string: 'a.yaml' }], 'parameter "values-files" takes its value under "array"'],
  [[{ name: 'chart', map: { repoURL: 'a', name: 'b' } }], 'parameter "chart": version: is required'],
  [[{ name: 'chart', map: { repoUrl: 'a', name: 'b', version: '1' } }], 'did you mean "repoURL"?'],
  [[{ name: 'kustomize', string: 'replicas: [{name: a, count: many}]' }], 'count: expected a whole number'],
  [[{ name: 'kustomize', string: 'version: ../../sh' }], 'version: expected a version'],
  [[{ name: 'allow-empty', string: 'yes' }], 'expected "true" or "false"'],
  [[helm('skipCrds: true'), { name: 'kustomize-images', array: ['a'] }], 'options of helm and kustomize'],
])('%j is refused', (list, message) => {
  expect(() => readParameters(list)).toThrow(message);
});

test('what sets nothing does not decide the kind of source', () => {
  const list = [
    helm('valueFiles: []\nreleaseName: null'),
    { name: 'directory', string: 'recurse: false\njsonnet: {}' },
    { name: 'chart', map: {} },
    { name: 'values', string: '' },
    { name: 'kustomize-images' },
  ];
  expect(readParameters(list)).toEqual({ options: { allowEmpty: false } });
});

test.each([
  ['helm', { valuesObject: { ingress: { enabled: false }, replicas: 0, class: '', gone: null } }],
  ['kustomize', { commonAnnotations: { marker: '' } }],
  ['directory', { jsonnet: { libs: [''] } }],
])('a %s block counts when all its values are false or empty', (name, block) => {
  expect(readParameters([{ name, string: JSON.stringify(block) }]).options).toMatchObject({ [name]: block });
});

test('values are kept as they are, whatever their keys', () => {
  const map = JSON.parse('{"constructor": "a", "__proto__": "b"}');
  const { options } = readParameters([helm('valuesObject: {gone: null}'), { name: 'helm-parameters', map }]);
  expect(options.helm?.valuesObject).toEqual({ gone: null });
  expect(options.helm?.parameters?.map(({ name }) => name)).toEqual(['constructor', '__proto__']);
});

test('no list of parameters gives anything but options or an UnflapError', () => {
  const key = fc.constantFrom('name', 'value', 'parameters', 'valueFiles', 'jsonnet', 'extVars', 'replicas', 'count');
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 3 },
      fc.jsonValue({ maxDepth: 1 }),
      fc.array(tie('tree')),
      fc.dictionary(key, tie('tree')),
    ),
  }));
  const text = fc.oneof(
    fc.string(),
    tree.map((value) => JSON.stringify(value)),
  );
  const parameter = fc.record(
    { name: fc.constantFrom(...Object.keys(parameterTypes)), string: text, array: tree, map: tree },
    { requiredKeys: ['name'] },
  );
  const property = fc.property(fc.oneof(tree, fc.array(parameter, { maxLength: 2 })), (list) => {
    try {
      expect(readParameters(list)).toHaveProperty('options');
    } catch (error) {
      expect(error).toBeInstanceOf(UnflapError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
