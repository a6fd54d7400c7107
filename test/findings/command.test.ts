import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { toYaml } from '../../src/manifest/write.ts';
import { describeWith, pathWith } from '../support/needs.ts';
import { folderWith, projectRoot, type RunOptions, unflap } from '../support/run.ts';
import { configMap, deployment, type Loose, object, secret, widget } from './objects.ts';

const yaml = (...objects: Loose[]) => objects.map((item) => toYaml(item)).join('---\n');
const clean = yaml(configMap());
const misspelled = yaml(configMap({ dat: { a: 'b' } }));
const unquoted = `# A comment
${clean}---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: web
      env:
        - name: DEBUG
          value: yes
`;

async function findingsOf(args: string[], options: RunOptions) {
  const { status, stdout, stderr } = await unflap(['check', '-o', 'json', ...args], options);
  expect(stderr).toBe('');
  const { findings } = JSON.parse(stdout);
  expect(status).toBe(findings.some(({ severity }) => severity !== 'notice') ? 1 : 0);
  return findings as Loose[];
}

const namesOf = async (args: string[], options: RunOptions) =>
  (await findingsOf(args, options)).map(({ name }) => name);

describe('check', () => {
  test('exits with 0 when clean, and with 2 and no output on an error', async () => {
    expect(await unflap(['check', '-'], { input: clean })).toMatchObject({
      status: 0,
      stdout: 'Nothing found in 1 object.\n',
    });
    expect(await unflap(['check', '-'], { input: 'a: [' })).toMatchObject({ status: 2, stdout: '' });
  });

  test('prints the field’s line, the consequence, and the value as it was spelled', async () => {
    const { status, stdout } = await unflap(['check', 'web.yaml'], { cwd: folderWith({ 'web.yaml': unquoted }) });
    expect(status).toBe(1);
    expect(stdout).toBe(`Pod web  web.yaml:15
  error    wrong-type
  field    spec.containers[0].env[0].value
  problem  Expected a string, but this is a boolean.
  effect   The cluster refuses the object, and the sync fails.
  remedy   Quote it.
             value: "yes"

1 error in 2 objects.
`);
  });

  test.each([
    ['CRLF and a byte order mark', `\ufeff${unquoted.replaceAll('\n', '\r\n')}`, 15],
    ['UTF-16', Buffer.from(`\ufeff${unquoted}`, 'utf16le'), 15],
    [
      'a stream of JSON',
      [configMap(), secret({ type: 1 })].map((item) => JSON.stringify(item, null, 1)).join('\n'),
      11,
    ],
    [
      'a List, as the List’s',
      `\n${yaml(object('v1', 'List', 'a', { items: [secret({ metadata: { name: 1 } })] }))}`,
      2,
    ],
  ])('finds the line in %s', async (_, content, line) => {
    const findings = await findingsOf(['a.yaml'], { cwd: folderWith({ 'a.yaml': content }) });
    expect(findings).toMatchObject([{ origin: { file: 'a.yaml', line } }]);
  });

  test('writes one GitHub annotation for each finding, whatever the names hold', async () => {
    const cwd = folderWith({
      'a,b.yaml': yaml(configMap({ dat: '100%', metadata: { name: 'x\n::stop-commands::y' } })),
    });
    const { status, stdout } = await unflap(['check', '-o', 'github', 'a,b.yaml'], { cwd });
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /^::error file=a%2Cb\.yaml,line=3,title=unknown-field%3A ConfigMap x%0A%3A%3Astop-commands%3A%3Ay::dat: .*%0Adata: 100%25\n$/,
    );
  });

  test('obeys --disable, .unflap.yaml and an annotation', async () => {
    const annotations = { 'unflap/disable': 'unknown-field' };
    const cwd = folderWith({
      'on/a.yaml': misspelled,
      'off/a.yaml': misspelled,
      'off/.unflap.yaml': 'disable: [unknown-field]',
      'annotated.yaml': yaml(configMap({ dat: {}, metadata: { annotations } })),
    });
    expect(await namesOf(['on'], { cwd })).toEqual(['unknown-field']);
    for (const args of [['on', '--disable', 'unknown-field'], ['off'], ['annotated.yaml']]) {
      expect(await namesOf(args, { cwd })).toEqual([]);
    }
  });

  test('turns the argo-workflows group off as one', async () => {
    const input = yaml(deployment({ container: { image: 'example.com/workflow-controller:v3.5.0' } }));
    expect(await namesOf(['-'], { input })).toEqual(['public-executor-image']);
    expect(await namesOf(['-', '--disable', 'argo-workflows'], { input })).toEqual([]);
  });

  test('takes folders for Applications of their own, and files for one', async () => {
    const cwd = folderWith({ 'a/map.yaml': clean, 'b/map.yaml': clean });
    expect(await namesOf(['a', 'b'], { cwd })).toEqual(['shared-resource']);
    expect(await namesOf(['a/map.yaml', 'b/map.yaml'], { cwd })).toEqual(['duplicate-resource']);
  });

  test('compares the Applications that share a cluster', async () => {
    const app = (name: string, destination: Loose) =>
      object('argoproj.io/v1alpha1', 'Application', name, {
        spec: {
          project: 'default',
          source: { repoURL: 'https://example.com/a.git', path: 'shop' },
          destination: { namespace: 'shop', ...destination },
        },
      });
    const cwd = folderWith({
      'shop/a.yaml': clean,
      'apps.yaml': yaml(app('one', { server: 'https://kubernetes.default.svc' }), app('far', { name: 'east' })),
      'more.yaml': yaml(app('two', { name: 'in-cluster' })),
    });
    const findings = await findingsOf(['--repo', '.', '--app', 'apps.yaml', '--app', 'more.yaml'], { cwd });
    expect(findings).toMatchObject([{ name: 'shared-resource', application: 'two' }]);
  });
});

describe.each(['check', 'explain'])('the text of %s', (command) => {
  const input = yaml(configMap({ 'dat\u001b[2J': 'a', metadata: { name: 'a\u001b]0;b\u0007\u202e' } }));
  const print = async (env: RunOptions['env']) =>
    (await unflap([command, '-'], { input, env: { NO_COLOR: undefined, FORCE_COLOR: undefined, ...env } })).stdout;

  test('has no escape codes in a pipe, not even the manifest’s own', async () => {
    const stdout = await print({ CI: 'true' });
    expect(stdout).toContain('ConfigMap a\\u001b]0;b\\u0007\\u202e');
    expect(stdout).not.toContain('\u001b');
  });

  test('is coloured on request, unless NO_COLOR is set', async () => {
    expect(await print({ FORCE_COLOR: '1' })).toContain('\u001b[1m');
    expect(await print({ FORCE_COLOR: '1', NO_COLOR: '1' })).not.toContain('\u001b');
  });
});

test('explain aligns the changes under their rule, and exits with 0', async () => {
  const input = yaml(deployment({ pod: { overhead: { cpu: '2000m', memory: '1024Mi' } } }));
  expect(await unflap(['explain', '-'], { input })).toMatchObject({
    status: 0,
    stdout: `The changes below make no difference to the sync status.

Deployment web  standard input:1
  quantities  matters in no mode: Argo CD already ignores this difference
    spec.template.spec.overhead.cpu     "2000m"   →  "2"
    spec.template.spec.overhead.memory  "1024Mi"  →  "1Gi"

2 changes to 1 of 1 object. None matters in any mode.
`,
  });
});

describeWith(['helm3', 'kustomize'], 'with renderers', () => {
  const env = { PATH: pathWith('helm3', 'kustomize') };
  const chart = 'apiVersion: v2\nname: shop\nversion: 1.0.0\n';

  test('names each generated field and each lookup, and prints no value', async () => {
    const cwd = folderWith({
      'Chart.yaml': chart,
      'templates/login.yaml': `{{- $live := lookup "v1" "Secret" .Release.Namespace "login" }}
${yaml(secret({}))}data:
  kept: {{ dig "data" "kept" (printf "hidden%s" (randAlphaNum 20) | b64enc) $live }}
  lost: {{ printf "hidden%s" (randAlphaNum 20) | b64enc }}
  fixed: YQ==
`,
    });
    const findings = await findingsOf([], { cwd, env });
    expect(findings).toMatchObject([
      { name: 'changing-field', path: 'data.kept', severity: 'notice', origin: { file: 'templates/login.yaml' } },
      { name: 'changing-field', path: 'data.lost', severity: 'notice' },
      { name: 'empty-lookup', severity: 'notice' },
    ]);
    expect(JSON.stringify(findings)).not.toContain(btoa('hidden'));

    const accepted = join(folderWith({ 'accept.yaml': findings[0].remedy.snippet }), 'accept.yaml');
    expect(await findingsOf(['--config', accepted], { cwd, env })).toMatchObject([{ name: 'empty-lookup' }]);
  });

  test('warns of a lookup that decides whether an object is rendered', async () => {
    const guarded = `{{- if empty (lookup "v1" "ConfigMap" .Release.Namespace "board") }}
apiVersion: v1\nkind: ConfigMap\nmetadata: { name: board }\ndata: { notes: nothing yet }\n{{- end }}`;
    const cwd = folderWith({ 'Chart.yaml': chart, 'templates/board.yaml': guarded, 'templates/other.yaml': clean });
    expect(await findingsOf([], { cwd, env })).toMatchObject([
      {
        name: 'empty-lookup',
        severity: 'warning',
        object: { name: 'board' },
        message: expect.stringContaining('decides whether'),
      },
    ]);
  });

  test('the pre-commit hook checks what each changed file belongs to, and nothing else', async () => {
    const overlay = 'resources: [../base]\npatches: [{path: patches/drop.yaml}]\n';
    const patch = yaml(configMap({ data: { $patch: 'replace' } }));
    const files = {
      'chart/Chart.yaml': chart,
      'chart/values.yaml': 'key: dat\n',
      'chart/templates/a.yaml': `${clean}{{ .Values.key }}: {}\n`,
      'library/Chart.yaml': `${chart}type: library\n`,
      'base/kustomization.yaml': 'resources: [a.yaml]\n',
      'base/a.yaml': clean,
      'east/kustomization.yaml': overlay,
      'east/patches/drop.yaml': patch,
      'component/kustomization.yaml': 'kind: Component\npatches: [{path: a.yaml}]\n',
      'component/a.yaml': misspelled,
      'plain/a.yaml': misspelled,
      'plain/widget.yaml': yaml(widget()),
      'quiet/a.yaml': misspelled,
      'quiet/.unflap.yaml': 'disable: [unknown-field]\n',
      '.github/workflows/ci.yml': 'on: push\n',
      'kubeconfig.yaml': 'apiVersion: v1\nkind: Config\n',
      'tsconfig.json': '// A comment\n{}',
      'list.json': '[]',
    };
    const [hook] = parse(readFileSync(join(projectRoot, '.pre-commit-hooks.yaml'), 'utf8'));
    const [program, command, ...flags] = hook.entry.split(' ');
    expect([program, command]).toEqual(['unflap', 'check']);
    const changed = Object.keys(files).filter((name) => new RegExp(hook.files).test(name));
    expect(changed).toEqual(Object.keys(files));

    const findings = await findingsOf([...flags, ...hook.args, ...changed, 'deleted.yaml'], {
      cwd: folderWith(files),
      env,
    });
    expect(findings.map(({ name, origin }) => [name, origin.file])).toEqual([
      ['unknown-field', 'chart/templates/a.yaml'],
      ['unknown-field', 'plain/a.yaml'],
    ]);
  });
});

test.each([
  [[], 0],
  [['--fail-on', 'notice'], 1],
  [['--fail-on', 'error'], 0],
])('a notice alone, with %j, exits with %i', async (args, status) => {
  const input = 'apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: one}\n';
  const stdout = expect.stringContaining('missing-schema');
  expect(await unflap(['check', '-', ...args], { input })).toMatchObject({ status, stdout });
});

test('--fail-on never prints an error and exits with 0', async () => {
  const stdout = expect.stringContaining('wrong-type');
  expect(await unflap(['check', '-', '--fail-on', 'never'], { input: unquoted })).toMatchObject({ status: 0, stdout });
});
