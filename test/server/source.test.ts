import { mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import supertest from 'supertest';
import { expect, it } from 'vitest';
import { widgetCrd } from '../findings/objects.ts';
import { describeWith, pathWith } from '../support/needs.ts';
import { folderWith, outputOf, unflap } from '../support/run.ts';
import { documented } from './contract.ts';
import { backup, configMap, liveBackup, secret, serve } from './support.ts';

async function start(files: Record<string, string>, args: string[], env = {}) {
  const cwd = folderWith(files);
  const api = supertest((await serve(args, { cwd, env })).url);
  const state = async () => (await api.get('/v1/desired-state').buffer()).text;
  return {
    cwd,
    api,
    state,
    write: (name: string, text: string) => writeFileSync(join(cwd, name), text),
    eventually: (read: () => Promise<unknown> = state) => expect.poll(read, { timeout: 30_000 }),
  };
}

it('serves what render prints, and 304 while that stays the same', async () => {
  const { api, cwd } = await start({ 'app/backup.yaml': backup }, ['app', '--disable', 'quantities']);
  const { text, headers } = await documented(api.get('/v1/desired-state'), 200);
  expect(text).toBe(await outputOf(unflap(['render', 'app', '--disable', 'quantities'], { cwd })));
  await documented(api.get('/v1/desired-state').set('If-None-Match', headers.etag), 304);
  await documented(api.get('/v1/desired-state?enable=quantities').set('If-None-Match', headers.etag), 200);
  await documented(api.get('/v1/desired-state?namespace=other'), 400);
});

it('follows new files and the configuration, and recovers from a broken file', async () => {
  const { api, write, eventually } = await start({ 'app/backup.yaml': backup }, ['app']);
  await eventually().toContain('cpu: 500m');
  write('app/.unflap.yaml', 'disable: [quantities]\n');
  await eventually().toContain('cpu: 0.5');
  write('app/new.yaml', configMap('new', '['));
  await eventually().toContain('Service Unavailable');
  expect((await documented(api.get('/v1/desired-state'), 503)).body).toMatchObject({ file: 'app/new.yaml', line: 5 });
  write('app/new.yaml', configMap('new'));
  await eventually().toContain('name: new');
});

it('follows a file that an editor replaces on each save', async () => {
  const { cwd, write, eventually } = await start({ 'app.yaml': configMap('first') }, ['app.yaml']);
  await eventually().toContain('first');
  for (const name of ['second', 'third']) {
    write('saving', configMap(name));
    renameSync(join(cwd, 'saving'), join(cwd, 'app.yaml'));
    await eventually().toContain(name);
  }
});

it('follows a folder that is removed and made again', async () => {
  const { cwd, api, write, eventually } = await start({ 'apps/shop/map.yaml': configMap('first') }, ['apps/shop']);
  const status = async () => (await api.get('/page/status')).text;
  rmSync(join(cwd, 'apps'), { recursive: true });
  await eventually().toContain('Service Unavailable');
  const whileGone = await status();
  mkdirSync(join(cwd, 'apps/shop'), { recursive: true });
  write('apps/shop/map.yaml', configMap('second'));
  await eventually(status).not.toBe(whileGone);
  await eventually().toContain('second');
  write('apps/shop/map.yaml', configMap('third'));
  await eventually().toContain('third');
});

it('follows links, and is not caught in their loops', async () => {
  const cwd = folderWith({ 'app/notes.txt': '', 'shared.yaml': configMap('first') });
  const links = { linked: 'app', 'app/map.yaml': '../shared.yaml', 'app/a': '.', 'app/b': '.' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(cwd, name));
  const { url } = await serve(['linked'], { cwd });
  const state = () => expect.poll(async () => (await fetch(`${url}/v1/desired-state`)).text(), { timeout: 30_000 });
  await state().toContain('first');
  writeFileSync(join(cwd, 'shared.yaml'), configMap('second'));
  await state().toContain('second');
  writeFileSync(join(cwd, 'app/new.yaml'), configMap('third'));
  await state().toContain('third');
});

it('follows an Application to another path', async () => {
  const application = (path: string) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec: {source: {repoURL: "https://example.com/shop", path: ${path}}, destination: {namespace: shop}}
`;
  const files = { 'app.yaml': application('a'), 'a/x.yaml': configMap('from-a'), 'b/x.yaml': configMap('from-b') };
  const { write, eventually } = await start(files, ['--app', 'app.yaml', '--repo', '.']);
  await eventually().toContain('from-a');
  write('app.yaml', application('b'));
  await eventually().toContain('from-b');
  write('b/x.yaml', configMap('edited'));
  await eventually().toContain('edited');
});

it('notices a change to the default configuration, a CRD file that it lists, and a file named like a log', async () => {
  const crd = JSON.stringify(widgetCrd());
  const files = {
    'app/a.yaml': backup,
    'app/a.log': '',
    'admin/config.yaml': 'crds: [crd.json]',
    'admin/crd.json': crd,
  };
  const { api, state, write, eventually } = await start(files, ['app'], { UNFLAP_CONFIG: 'admin/config.yaml' });
  const status = async () => (await api.get('/page/status')).text;
  await state();
  for (const name of ['admin/crd.json', 'admin/config.yaml', 'app/a.log'] as const) {
    const before = await status();
    write(name, `${files[name]}\n`);
    await eventually(status).not.toBe(before);
  }
});

it('serves standard input', async () => {
  const { url } = await serve(['-'], { input: backup });
  expect((await documented(supertest(url).get('/v1/desired-state'), 200)).text).toContain('cpu: 500m');
});

it("keeps Secrets' values, desired and live, out of the page's data", async () => {
  const files = {
    'app.yaml': `${backup}---\n${secret('hunter2')}`,
    'live.yaml': `${liveBackup}---\n${secret('hunter3')}`,
  };
  const { api, state } = await start(files, ['app.yaml', '--live', 'live.yaml']);
  const { text, body } = await api.post('/page/preview?disable=nulls').expect(200);
  expect(body.objects[1]).toMatchObject({ id: { kind: 'Secret' }, live: { status: 'out-of-sync' } });
  expect(text).not.toContain('hunter');
  expect(await state()).toContain('hunter2');
});

describeWith(['kustomize'], 'a kustomization', () => {
  it('follows a base outside its folder', async () => {
    const files = {
      'prod/kustomization.yaml': 'resources: [../base]\n',
      'base/kustomization.yaml': 'resources: [map.yaml]\n',
      'base/map.yaml': configMap('first'),
    };
    const { write, eventually } = await start(files, ['prod'], { PATH: pathWith('kustomize') });
    await eventually().toContain('first');
    write('base/map.yaml', configMap('second'));
    await eventually().toContain('second');
  });
});

describeWith(['helm3'], 'a chart with random values', () => {
  it('tells drift beside a generated value from that value, as diff does', async () => {
    const files = {
      'chart/Chart.yaml': 'apiVersion: v2\nname: random\nversion: 1.0.0\n',
      'chart/templates/map.yaml': configMap('map', '{file: "token={{ randAlphaNum 20 }} size=1"}'),
      'live.yaml': configMap('map', '{file: "token=a1b2c3d4e5f6g7h8i9j0 size=2"}'),
    };
    const [args, env] = [['chart', '--live', 'live.yaml'], { PATH: pathWith('helm3') }];
    const { api, cwd } = await start(files, args, env);
    const report = JSON.parse((await unflap(['diff', ...args, '-o', 'json'], { cwd, env })).stdout);
    expect(report.applications).toMatchObject([{ verdict: 'drift' }]);
    expect((await api.post('/page/preview')).body.applications).toEqual(report.applications);
  });

  it('holds still until a file changes, and stores nothing', async () => {
    const files = {
      'chart/Chart.yaml': 'apiVersion: v2\nname: random\nversion: 1.0.0\n',
      'chart/templates/map.yaml': configMap('{{ .Values.name }}', '{token: "{{ randAlphaNum 20 }}"}'),
      'values.yaml': 'name: first\n',
    };
    const stateDir = folderWith();
    const env = { PATH: pathWith('helm3'), UNFLAP_STATE_DIR: stateDir };
    const { api, state, write, eventually } = await start(files, ['chart', '-f', 'values.yaml'], env);
    const status = async () => (await api.get('/page/status')).text;
    const [before, first] = [await status(), await state()];
    write('chart/.Chart.yaml.swp', '');
    const { objects } = (await api.post('/page/preview?disable=nulls')).body;
    expect(objects[0].generated).toMatchObject([{ path: 'data.token' }]);
    await new Promise((resolve) => setTimeout(resolve, 500));
    expect([await status(), await state()]).toEqual([before, first]);

    write('values.yaml', 'name: second\n');
    await eventually().toContain('name: second');
    expect(readdirSync(stateDir)).toEqual([]);
  });
});
