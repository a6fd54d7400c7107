import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { findObjects } from '../../src/argocd/application-files.ts';
import { render } from '../../src/index.ts';
import { serve } from '../server/support.ts';
import { folderWith, jsonLines, outputOf, unflap } from '../support/run.ts';

const pod = `apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {containers: [{name: web, image: web, env: [{name: A, value: ""}]}]}
`;
const envOf = (object) => object.spec.containers[0].env[0];

afterEach(() => {
  vi.unstubAllEnvs();
});

describe('every front reads the same configuration', () => {
  const fronts = {
    'the command line': async (path, env) =>
      jsonLines(await outputOf(unflap(['render', path, '-o', 'json'], { env })))[0],
    'the library': async (path, env) => {
      for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
      return (await render(path)).manifests[0].object;
    },
    'the server': async (path, env) => {
      const { url } = await serve([path, '-o', 'json'], { env });
      return (await fetch(`${url}/v1/desired-state`)).json();
    },
  };

  test.each(Object.entries(fronts))('%s', async (_, front) => {
    const root = folderWith({
      'plain/pod.yaml': pod,
      'own/pod.yaml': pod,
      'own/.unflap.yaml': 'disable: [empty-env]',
      'defaults.yaml': 'disable: [empty-env]',
    });
    expect(envOf(await front(join(root, 'plain/pod.yaml'), {}))).toEqual({ name: 'A' });
    expect(envOf(await front(join(root, 'own/pod.yaml'), {}))).toEqual({ name: 'A', value: '' });
    const env = { UNFLAP_CONFIG: join(root, 'defaults.yaml') };
    expect(envOf(await front(join(root, 'plain'), env))).toEqual({ name: 'A', value: '' });
  });

  test('files under two configurations are refused', async () => {
    const cwd = folderWith({ 'a/pod.yaml': pod, 'a/.unflap.yaml': '', 'b/pod.yaml': pod, 'b/.unflap.yaml': '' });
    const stderr = expect.stringContaining('a/.unflap.yaml and b/.unflap.yaml cannot both apply');
    expect(await unflap(['render', 'a/pod.yaml', 'b/pod.yaml'], { cwd })).toEqual({ status: 2, stdout: '', stderr });
  });
});

describe('Applications, as users have them at hand', () => {
  const [one, two] = ['one', 'two'].map((name) => ({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name, namespace: 'argocd' },
    spec: { source: { repoURL: 'https://git.example/a', path: name }, destination: { namespace: name } },
  }));
  const job = (name) =>
    `apiVersion: batch/v1\nkind: Job\nmetadata: {name: ${name}}\nspec: {ttlSecondsAfterFinished: 5}\n`;
  const files = {
    'one/job.yaml': job('one'),
    'two/job.yaml': job('two'),
    'generated.yaml': stringify([one, two]),
    'generated.json': JSON.stringify([one, two], null, 2),
    'list.yaml': stringify({ apiVersion: 'v1', kind: 'List', items: [one, two] }),
    'apps/one.yaml': stringify(one),
    'apps/more/two.yml': stringify(two),
    'apps/notes.yaml': 'not: [YAML',
  };
  const forms = [
    ['the list of "argocd appset generate"', ['generated.yaml']],
    ['that list as JSON', ['generated.json']],
    ['a List from kubectl', ['list.yaml']],
    ['standard input', ['-']],
    ['several files', ['apps/one.yaml', 'apps/more/two.yml']],
    ['a folder', ['apps']],
  ];
  const checked = async (args) => {
    const { stdout } = await unflap(['check', '-o', 'json', ...args], {
      cwd: folderWith(files),
      input: files['generated.yaml'],
    });
    return JSON.parse(stdout)
      .findings.map(({ application, name }) => `${application} ${name}`)
      .sort();
  };

  test.each(forms)('--app takes %s', async (_, paths) => {
    expect(await checked(['--app', ...paths])).toEqual(['one job-ttl', 'two job-ttl']);
  });

  test('a bare list needs no --app', async () => {
    expect(await checked(['-'])).toEqual(['one job-ttl', 'two job-ttl']);
  });

  test.each(forms)('migrate takes %s', async (_, paths) => {
    const output = await outputOf(
      unflap(['migrate', ...paths], { cwd: folderWith(files), input: files['generated.yaml'] }),
    );
    expect(findObjects(output, '').flatMap(({ object }) => object.spec?.source.plugin ?? [])).toEqual([
      { name: 'unflap' },
      { name: 'unflap' },
    ]);
  });

  test.each([['migrate'], ['check', '--app']])('%s names a Helm template as one', async (...command) => {
    const template = stringify(one).replace('name: one', 'name: {{ .Values.name }}');
    for (const text of [template, `{{- range .Values.apps }}\n---\n${template}{{- end }}\n`]) {
      const result = await unflap([...command, 'apps'], { cwd: folderWith({ 'apps/templates/app.yaml': text }) });
      const stderr = expect.stringMatching(/^unflap: apps\/templates\/app.yaml:\d: this is a Helm template/);
      expect(result).toEqual({ status: 2, stdout: '', stderr });
    }
  });
});
