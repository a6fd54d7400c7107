import { describe, expect, test } from 'vitest';
import { describeWith, toolPath } from '../support/needs.ts';
import { outputOf, run } from '../support/run.ts';
import { blockParameter, configMap, type Files, manifestsOf, namesOf, objectsOf, under, unpack } from './support.ts';

const json = (name: string) => JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } }, null, '\t');
const app = (files: Files, block: object = {}) => ({
  files: under('app', files),
  parameters: [blockParameter('directory', block)],
});

describe('a directory', () => {
  const files = {
    'b.yml': configMap('b'),
    'B.json': json('upper'),
    '.hidden.yaml': configMap('hidden'),
    'a.yaml': `${configMap('a1')}---\n${configMap('a2')}`,
    'a/deep/c.yaml': configMap('c'),
    'a/(d).yaml': configMap('d'),
    'notes.txt': configMap('text'),
  };

  test.each([
    [{}, 'hidden upper a1 a2 b'],
    [{ recurse: true }, 'hidden upper d c a1 a2 b'],
    [{ recurse: true, include: '*.yaml' }, 'hidden d c a1 a2'],
    [{ recurse: true, include: '{*.json,a/(d).yaml}' }, 'upper d'],
    [{ recurse: true, include: 'a*', exclude: 'a/*/?.yaml' }, 'd a1 a2'],
    [{ include: '[!a-b].*' }, 'upper'],
    [{ disableExtensionFilter: true, exclude: '*.y*' }, 'upper text'],
  ])('with %j holds %s', async (block, names) => {
    expect((await namesOf(app(files, block))).join(' ')).toBe(names);
  });

  test('passes over what is no manifest', async () => {
    const others = {
      'values.yaml': 'replicas: 1\n',
      'list.yaml': '- a\n',
      'template.yaml': '{{ if .Values.a }}\n',
      'latin1.yaml': Buffer.from('name: caf\xe9', 'latin1'),
      'empty.yaml': '',
      'package.json': '{"name": "app"}',
      'skipped.yaml': `# +argocd:skip-file-rendering\n${configMap('{{ broken')}`,
      '.unflap.yaml': '# apiVersion: metadata:\nkind: Widget\n',
    };
    expect(await namesOf(app({ ...others, 'a.yaml': configMap('a') }))).toEqual(['a']);
  });

  test.each([
    ['broken.yaml', configMap('[unclosed'), /broken.yaml:\d+:\d+: /],
    ['broken.yaml', 'apiVersion: v1\nkind: Namespace\n---\n[unclosed', /broken.yaml:\d+:\d+: /],
    ['mixed.yaml', 'apiVersion: v1\nkind: Namespace\n---\nreplicas: 1\n', /mixed.yaml:4: .* it has no "kind"/],
    ['two.json', json('a') + json('b'), /two.json:\d+: a .json file may hold only one object/],
    ['typo.json', '{"apiVersion": "v1", "Kind": "Namespace", "metadata": {"name": "a"}}', /typo.json.* no "kind"/],
    ['cut.json', '{"kind": ', /cut.json:\d+/],
  ])('fails on %s, and does not serve the rest', async (name, content, message) => {
    await expect(objectsOf(app({ 'a.yaml': configMap('a'), [name]: content }))).rejects.toThrow(message);
  });

  test('reads files as they are saved', async () => {
    const text = `\uFEFF${configMap('a').replaceAll('\n', '\r\n')}`;
    const files = { 'a.yaml': text, 'b.yaml': Buffer.from(text, 'utf16le'), 'c.json': `\uFEFF${json('a')}` };
    expect(await namesOf(app(files))).toEqual(['a', 'a', 'a']);
  });

  test('follows a link to a file, but not one to a folder or to nothing', async () => {
    const request = {
      files: { 'shared/a.yaml': `\n${configMap('a')}` },
      links: { 'app/a.yaml': '../shared/a.yaml', 'app/folder': '../shared', 'app/gone.yaml': 'nothing' },
      parameters: [blockParameter('directory', { recurse: true })],
    };
    expect(await manifestsOf(request)).toMatchObject([
      { origin: { file: expect.stringMatching(/app\/a.yaml$/), line: 2 } },
    ]);
  });

  test('its options make a directory even of a chart', async () => {
    expect(await namesOf(app({ 'Chart.yaml': 'name: a', 'a.yaml': configMap('a') }, { recurse: true }))).toEqual(['a']);
  });
});

describeWith(['jsonnet'], 'Jsonnet', () => {
  const files = {
    'app/main.jsonnet': `function(size = 'none') [
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: import 'name.libsonnet' }, data: { size: size } },
      // The word import "in a comment" is harmless.
      import 'parts/second.libsonnet',
    ]`,
    'app/parts/second.libsonnet': `{ apiVersion: 'v1', kind: 'ConfigMap', data: {
      of: std.extVar('of'), text: importstr '../../shared/text', big: 1e17 } }`,
    'shared/text': 'from a file',
    'vendor/name.libsonnet': '"vendor"',
    'patched/name.libsonnet': '"patched"',
  };
  const of = [{ name: 'of', value: '$ARGOCD_APP_NAME=1' }];

  test.each<[string, object, string]>([
    ['extVars', { extVars: of }, '--ext-str of=shop=1'],
    ['extVars as code', { extVars: [{ name: 'of', value: '1+1', code: true }] }, '--ext-code of=1+1'],
    ['tlas', { extVars: of, tlas: [{ name: 'size', value: '1+1' }] }, '--ext-str of=shop=1 --tla-str size=1+1'],
    [
      'tlas as code',
      { extVars: of, tlas: [{ name: 'size', value: '[1]', code: true }] },
      '--ext-str of=shop=1 --tla-code size=[1]',
    ],
    ['libs', { extVars: of, libs: ['vendor', '/patched'] }, '--ext-str of=shop=1 -J ../patched'],
  ])('%s gives what the program gives', async (_, options, args) => {
    const request = unpack({
      files,
      parameters: [blockParameter('directory', { jsonnet: { libs: ['vendor'], ...options } })],
    });
    const native = await outputOf(
      run(toolPath('jsonnet'), ['-J', '../vendor', ...args.split(' '), 'main.jsonnet'], request),
    );
    const expected = JSON.parse(native, (key, value) => (key === 'big' ? BigInt(value) : value));
    expect(await objectsOf(request)).toEqual(expected);
  });

  test('a file may yield one object or a List, and files may import each other', async () => {
    const files = {
      'a.jsonnet': `{ apiVersion: 'v1', kind: 'List', items: [import 'b.jsonnet'] }`,
      'b.jsonnet': `local unused = import '../app/a.jsonnet'; ${json('b')}`,
    };
    expect(await namesOf(app(files))).toEqual(['b', 'b']);
  });

  test("a failure carries Jsonnet's message", async () => {
    await expect(objectsOf(app({ 'a.jsonnet': 'error "no such size"' }))).rejects.toThrow(
      /^jsonnet failed.*no such size/,
    );
  });
});
