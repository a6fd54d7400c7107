import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { serveCharts } from '../sources/chart-server.ts';
import { chartYaml, configMap, echoChart, under } from '../sources/support.ts';
import { describeWith, pathWith } from '../support/needs.ts';
import { folderWith, jsonLines, outputOf, unflap } from '../support/run.ts';
import { application, applicationSet, GIT, migrate, plugin } from './support.ts';

const plain = application(
  { source: { repoURL: GIT, path: 'app', directory: { recurse: true } } },
  { annotations: { 'argocd.argoproj.io/manifest-generate-paths': '/' } },
);
const app = { 'app/map.yaml': configMap('map') };

test('prints several files as one stream, and changes none', async () => {
  const cwd = folderWith({ ...app, 'a.yaml': plain.trimEnd(), 'b.yaml': configMap('other') });
  expect(await unflap(['migrate', 'a.yaml', 'b.yaml', '-'], { cwd, input: plain })).toEqual({
    status: 0,
    stdout: [migrate(plain), configMap('other'), migrate(plain)].join('---\n'),
    stderr: '',
  });
  expect(readFileSync(join(cwd, 'a.yaml'), 'utf8')).toBe(plain.trimEnd());
});

test.each([
  ['UTF-8 with a byte order mark', (text: string) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16LE', (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['UTF-16BE', (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])('--write keeps %s, the mode and a link', async (_, encode) => {
  const cwd = folderWith({ ...app, 'real.yaml': encode(plain) });
  const file = join(cwd, 'real.yaml');
  chmodSync(file, 0o664);
  symlinkSync('real.yaml', join(cwd, 'link.yaml'));

  expect(await outputOf(unflap(['migrate', '--write', 'link.yaml'], { cwd }))).toBe('');
  expect(readFileSync(file)).toEqual(encode(migrate(plain)));
  await outputOf(unflap(['migrate', '--write', '--revert', 'link.yaml'], { cwd }));
  expect(readFileSync(file)).toEqual(encode(plain));
  expect([statSync(file).mode & 0o777, lstatSync(join(cwd, 'link.yaml')).isSymbolicLink()]).toEqual([0o664, true]);
});

test('lists every refusal, and then writes nothing', async () => {
  const bad = (name: string) => application({ source: { path: 'app', helm: { typo: 1 } } }, { name });
  const cwd = folderWith({ 'good.yaml': plain, 'bad.yaml': `${bad('one')}---\n${bad('two')}` });
  const { status, stdout, stderr } = await unflap(['migrate', '--write', 'good.yaml', 'bad.yaml'], { cwd });
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(/^unflap: bad.yaml:1: Application one: .*\nunflap: bad.yaml:13: Application two: .*\n$/);
  expect(readFileSync(join(cwd, 'good.yaml'), 'utf8')).toBe(plain);
});

test.each([
  [[], "missing required argument 'path'"],
  [['missing.yaml'], 'missing.yaml: no such file'],
  [['app/map.yaml'], 'no Application or ApplicationSet in app/map.yaml'],
  [['--write', '-'], 'cannot edit standard input'],
])('refuses the arguments %j', async (args, reason) => {
  const result = await unflap(['migrate', ...args], { cwd: folderWith(app) });
  expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(reason) });
});

test.each([
  ['a path that it cannot see', [], plain, '"app" is not in this checkout'],
  ['an ApplicationSet that may be charts', [], applicationSet({ path: '{{.name}}' }), 'unflap adopt'],
  ['a file with nothing to do', ['--revert'], plain, 'nothing to do'],
  [
    'a parameter that is dropped',
    ['--revert'],
    application({ source: { path: '.', plugin: plugin({ name: 'config', string: 'enable: []' }) } }),
    '"config" has no native form',
  ],
])('tells of %s', async (_, flags, input, advice) => {
  const result = await unflap(['migrate', ...flags, '-'], { cwd: folderWith(), input });
  expect(result).toMatchObject({ status: 0, stderr: expect.stringContaining(advice) });
});

describeWith(['helm3'], 'with Helm', () => {
  const PATH = () => pathWith('helm3');

  test.each([undefined, 'hush'])(
    'an Application from $values renders in the sidecar, with password %s',
    async (password) => {
      const { http } = await serveCharts([{ ...echoChart('cache'), 'ha.yaml': 'replicas: 3\nsize: 1' }], password);
      const helm = { valueFiles: ['ha.yaml', '$values/prod/cache.yaml'] };
      const sources = [
        { repoURL: http, chart: 'cache', targetRevision: '1.0.0', helm },
        { repoURL: GIT, ref: 'values' },
      ];
      const cwd = folderWith({ 'prod/cache.yaml': 'size: 5', 'app.yaml': application({ sources }) });
      const credentials = password ? [{ url: http, username: 'reader', password }] : [];
      const home = folderWith({ 'remotes.yaml': JSON.stringify({ credentials }) });
      const env = {
        PATH: PATH(),
        UNFLAP_REMOTES_FILE: join(home, 'remotes.yaml'),
        UNFLAP_CACHE_DIR: join(home, 'cache'),
        UNFLAP_STATE_DIR: join(home, 'state'),
      };
      const [source, ...others] = parse(await outputOf(unflap(['migrate', 'app.yaml'], { cwd, env }))).spec.sources;
      const request = {
        ARGOCD_APP_NAME: 'shop',
        ARGOCD_APP_SOURCE_PATH: source.path,
        ARGOCD_APP_PARAMETERS: JSON.stringify(source.plugin.parameters),
      };
      const served = jsonLines(
        await outputOf(unflap(['generate'], { cwd: join(cwd, source.path), env: { ...env, ...request } })),
      );

      expect([source.repoURL, others]).toEqual([GIT, []]);
      expect(served.map(({ data }) => JSON.parse(data.values))).toEqual([{ replicas: 3, size: 5 }]);
      expect(jsonLines(await outputOf(unflap(['render', '--app', 'app.yaml', '-o', 'json'], { cwd, env })))).toEqual(
        served,
      );
    },
  );

  const secret = (name: string, value: string) =>
    `apiVersion: v1\nkind: Secret\nmetadata:\n  name: ${name}\ndata:\n  password: {{ ${value} }}\n`;
  const random = 'randAlphaNum 16 | b64enc';
  const generating = {
    'Chart.yaml': chartYaml('db'),
    'templates/kept.yaml': secret(
      'kept',
      `dig "data" "password" (${random}) (lookup "v1" "Secret" .Release.Namespace "kept")`,
    ),
    'templates/fresh.yaml': secret('fresh', random),
  };
  const adviceFor = async (chart: Record<string, string | Uint8Array>, input: string, ...flags: string[]) =>
    (await unflap(['migrate', ...flags, '-'], { cwd: folderWith(under('app', chart)), input, env: { PATH: PATH() } }))
      .stderr;
  const native = application({ source: { repoURL: GIT, path: 'app' } });

  test('says what to adopt first, and what will rotate on the way back', async () => {
    const advice = await adviceFor(generating, native);
    expect(advice).toMatch(/generates values in Secret fresh, Secret kept\..*\n {2}unflap adopt shop\n/);
    expect(await adviceFor(generating, migrate(native), '--revert')).toMatch(
      /will rotate.* Secret fresh, Secret kept\n/,
    );
  });

  test('says nothing of a chart that generates nothing, or when told not to render', async () => {
    expect(await adviceFor(echoChart('db'), native)).toBe('');
    expect(await adviceFor(generating, native, '--no-render')).toBe('');
  });

  test('says so when it cannot tell', async () => {
    const broken = { ...generating, 'templates/broken.yaml': '{{ fail "no" }}' };
    expect(await adviceFor(broken, native)).toContain('could not tell whether it needs "unflap adopt" first');
  });
});

test.each(['file:///schema.json', 'http://127.0.0.1:1/schema.json'])(
  'refuses a schema reference to %s, as the sidecar would',
  async ($ref) => {
    const cwd = folderWith({
      ...under('app', { ...echoChart('shop'), 'values.schema.json': JSON.stringify({ $ref }) }),
      'app.yaml': application({ source: { repoURL: GIT, path: 'app' } }),
    });
    expect(await unflap(['migrate', 'app.yaml'], { cwd, env: { PATH: pathWith('helm3') } })).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/Application shop: .*set skipSchemaValidation/),
    });
  },
);
