import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { evaluate } from '../../src/pipeline/evaluate.ts';
import { loadInputs } from '../../src/pipeline/load.ts';
import { describeWith, pathWith } from '../support/needs.ts';
import { folderWith, jsonLines, outputOf, type RunOptions, unflap } from '../support/run.ts';
import { serveCharts } from './chart-server.ts';
import { configMap, echoChart, under } from './support.ts';

const render = async (args: string[], options: RunOptions) =>
  jsonLines(
    await outputOf(
      unflap(['render', '-o', 'json', ...args], {
        ...options,
        env: { PATH: pathWith('helm3', 'kustomize'), ...options.env },
      }),
    ),
  );

const application = (source: object, key = 'source') =>
  JSON.stringify({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'shop' },
    spec: { project: 'default', destination: { namespace: 'retail' }, [key]: source },
  });
const repoURL = 'https://git.example.com/fleet.git';

test('files, folders and standard input keep their order, and Lists are flattened', async () => {
  const list = `apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: Secret, metadata: {name: item}}]\n`;
  const cwd = folderWith({ 'z.txt': list, 'folder/a.yaml': configMap('folder') });
  const objects = await render(['z.txt', '-', 'folder'], { cwd, input: configMap('piped') });
  expect(objects.map(({ metadata }) => metadata.name)).toEqual(['item', 'piped', 'folder']);
  expect(await outputOf(unflap(['render'], { cwd: join(cwd, 'folder') }))).toBe(`---\n${configMap('folder')}`);
});

test.each([
  [['gone.yaml'], 'gone.yaml: no such file or directory'],
  [['a.yaml', 'values.yaml'], 'values.yaml:1: the document is not a Kubernetes object'],
  [['-o', 'jsno'], 'Allowed choices are yaml, json'],
  [['a.yaml', '--set', 'a=1'], '--values and --set need a Helm chart'],
  [['a.yaml', '--app', 'app.yaml'], 'a.yaml: holds no Application'],
  [['--app', 'app.yaml'], 'there is no folder "elsewhere"'],
])('render %j fails with nothing on standard output', async (args, message) => {
  const cwd = folderWith({
    'a.yaml': configMap('a'),
    'values.yaml': 'a: 1',
    'app.yaml': application({ repoURL, path: 'elsewhere' }),
  });
  expect(await unflap(['render', ...args], { cwd })).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

describeWith(['helm3', 'kustomize', 'jsonnet'], 'render', () => {
  test('takes -f from anywhere, and --set as Helm does', async () => {
    const cwd = folderWith({
      ...under('repo/chart', echoChart('shop')),
      'repo/.git/HEAD': '',
      'mine.yaml': 'a: 1\nb: 1',
    });
    const [{ data }] = await render(['repo/chart', '-f', 'mine.yaml', '-f', '-', '--set', 'b=2,c=3'], {
      cwd,
      input: 'd: 4',
    });
    expect(JSON.parse(data.values)).toEqual({ a: 1, b: 2, c: 3, d: 4 });
  });

  test('evaluates one Jsonnet file', async () => {
    const cwd = folderWith({
      'a[1].jsonnet': '{ apiVersion: "v1", kind: "Name" + "space" }',
      'b.jsonnet': 'error "no"',
    });
    expect(await render(['a[1].jsonnet'], { cwd })).toEqual([{ apiVersion: 'v1', kind: 'Namespace' }]);
  });

  test('an overlay finds its base without a checkout, which is then watched, and nothing stays behind', async () => {
    const root = folderWith({
      'overlay/kustomization.yaml': 'resources: [../base]',
      'base/kustomization.yaml': 'resources: [a.yaml]',
      'base/a.yaml': configMap('a'),
    });
    vi.stubEnv('PATH', pathWith('kustomize'));
    const listeners = process.listenerCount('SIGTERM');
    const [input] = await loadInputs([join(root, 'overlay')], {});
    expect((await evaluate(input, {})).normalized.manifests).toHaveLength(1);
    expect(input.parts[0].repository.reached).toContain(join(root, 'base'));
    expect(process.listenerCount('SIGTERM')).toBe(listeners);
  });

  test("--app takes path, options and namespace from an Application, native or migrated, and the checkout's commit", async () => {
    const helm = { valueFiles: ['/shared.yaml'], parameters: [{ name: 'at', value: 'x$ARGOCD_APP_REVISION' }] };
    const plugin = { name: 'unflap', parameters: [{ name: 'helm', string: JSON.stringify(helm) }] };
    const root = folderWith({
      ...under('charts/shop', {
        ...echoChart('shop'),
        'templates/release.yaml': configMap('{{ .Release.Name }}-{{ .Release.Namespace }}'),
      }),
      'shared.yaml': 'a: 1',
      'apps/native.yaml': application({ repoURL, path: 'charts/shop', helm }),
      'apps/migrated.yaml': application({ repoURL, path: 'charts/shop', plugin }),
    });
    const git = (command: string) => execFileSync('git', command.split(' '), { cwd: root, encoding: 'utf8' }).trim();
    git('init -q');
    git('-c user.name=a -c user.email=a@example.com commit -qm a --allow-empty');

    for (const file of ['native.yaml', 'migrated.yaml']) {
      expect(await render(['--app', file], { cwd: join(root, 'apps') })).toMatchObject([
        { data: { values: JSON.stringify({ a: 1, at: `x${git('rev-parse HEAD')}` }) } },
        { metadata: { name: 'shop-retail' } },
      ]);
    }
  });

  test('--app pulls the chart of an Application with $values', async () => {
    const { http } = await serveCharts([echoChart('cache')]);
    const sources = [
      { repoURL: http, chart: 'cache', targetRevision: '1.0.0', helm: { valueFiles: ['$values/envs/prod.yaml'] } },
      { repoURL, ref: 'values' },
    ];
    const cwd = folderWith({ 'app.yaml': application(sources, 'sources'), 'envs/prod.yaml': 'a: 1' });
    const objects = await render(['--app', 'app.yaml'], { cwd, env: { UNFLAP_CACHE_DIR: folderWith() } });
    expect(objects).toMatchObject([{ data: { version: '1.0.0', values: '{"a":1}' } }]);
  });
});
