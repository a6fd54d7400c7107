import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { loadSettings } from '../../src/config/settings.ts';
import { objectsIn } from '../support/cases.ts';
import { folderWith, jsonLines, outputOf, unflap } from '../support/run.ts';
import { deployment, normalizeWith, widget, widgetCrd } from './support.ts';

const EMPTY_ENV = 'env: [{name: A, value: ""}]';
const web = deployment('name: web', EMPTY_ENV);
const rewritten = async (...args: Parameters<typeof normalizeWith>) =>
  (await normalizeWith(...args)).manifests.map(({ changes }) => changes.length > 0);

function repository(files: Record<string, string | Uint8Array>) {
  const root = folderWith({ '.git/HEAD': '', ...files });
  const render = (args: string[] = [], env = {}) =>
    unflap(['render', 'app', '-o', 'json', ...args], { cwd: root, env });
  const objects = async (args?: string[], env?: object) => jsonLines(await outputOf(render(args, env)));
  return { root, render, objects };
}

describe('switches', () => {
  it.each([
    ['{kind: Deployment}', [false, false]],
    ['{group: ""}', [true, true]],
    ['{group: apps, name: "w*b"}', [false, true]],
    ['{name: "web*b"}', [true, true]],
    ['{name: [nothing, "*pi"]}', [true, false]],
    ['{labels: {tier: back}}', [true, false]],
    ['{labels: {tier: "*"}, kind: Job}', [true, true]],
    ['{labels: {constructor: "*"}}', [true, true]],
  ])('turn a rule off for %s', async (match, expected) => {
    const objects = web + deployment('name: api, labels: {tier: back}', EMPTY_ENV);
    expect(await rewritten(`overrides: [{match: ${match}, disable: [empty-env]}]`, objects)).toEqual(expected);
  });

  it('go from the configuration to its overrides, the flags and the annotations', async () => {
    const off = 'disable: [empty-env]\n';
    const onForWeb = `${off}overrides: [{match: {name: web}, enable: [empty-env]}]`;
    const annotated = (text: string) => deployment(`name: web, annotations: {${text}}`, EMPTY_ENV);
    expect(await rewritten(off, web)).toEqual([false]);
    expect(await rewritten(onForWeb, web)).toEqual([true]);
    expect(await rewritten(onForWeb, web, { disable: ['empty-env'] })).toEqual([false]);
    expect(await rewritten(off, web, { enable: ['empty-env'] })).toEqual([true]);
    expect(await rewritten(off, annotated('unflap/enable: "nulls, empty-env"'))).toEqual([true]);
    expect(await rewritten('', annotated('unflap/disable: all'), { enable: ['empty-env'] })).toEqual([false]);
  });

  it('cover findings, where a name wins over its group', async () => {
    const config = `disable: [argo-workflows]\nenable: [default-hooks]\noverrides: [{match: {name: web}, disable: [job-ttl]}]`;
    const { isOn } = await loadSettings({ directories: [], config });
    expect(['leader-election', 'default-hooks', 'job-ttl'].map((name) => isOn(name))).toEqual([false, true, true]);
    expect(isOn('job-ttl', objectsIn(web)[0])).toBe(false);
  });

  it('refuse a misspelled name in a flag or an annotation', async () => {
    await expect(rewritten('', web, { enable: ['nuls'] })).rejects.toThrow('did you mean "nulls"?');
    await expect(rewritten('', deployment('name: web, annotations: {unflap/disable: nuls}'))).rejects.toThrow(
      'input:2: annotation unflap/disable of Deployment web: unknown rule or finding "nuls"',
    );
  });
});

describe('where the configuration comes from', () => {
  const envOf = ([object]: ReturnType<typeof jsonLines>) => object.spec.template.spec.containers[0].env[0];
  const [kept, dropped] = [{ name: 'A', value: '' }, { name: 'A' }];

  it('lays .unflap.yaml over the sidecar’s defaults, and --config over both', async () => {
    const { root, objects } = repository({ 'app/web.yaml': web, 'off.yaml': 'disable: [empty-env]' });
    const env = { UNFLAP_CONFIG: join(root, 'off.yaml') };
    expect(envOf(await objects([], env))).toEqual(kept);
    writeFileSync(join(root, 'app/.unflap.yaml'), 'enable: [empty-env]');
    expect(envOf(await objects([], env))).toEqual(dropped);
    expect(envOf(await objects(['--config', 'off.yaml'], env))).toEqual(kept);
  });

  it('lays the plugin’s parameter over .unflap.yaml', async () => {
    const { root } = repository({ 'app/web.yaml': web, 'app/.unflap.yaml': 'enable: [empty-env]' });
    const env = {
      ARGOCD_APP_NAME: 'web',
      ARGOCD_APP_SOURCE_PATH: 'app',
      ARGOCD_APP_PARAMETERS: JSON.stringify([{ name: 'config', string: 'disable: [empty-env]' }]),
    };
    expect(envOf(jsonLines(await outputOf(unflap(['generate'], { cwd: join(root, 'app'), env }))))).toEqual(kept);
  });

  it('reads a file saved as UTF-16 with CRLF, and locates a mistake in it', async () => {
    const saved = (text: string) => ({
      'app/web.yaml': web,
      'app/.unflap.yaml': Buffer.from(`\ufeff${text}`, 'utf16le'),
    });
    expect(envOf(await repository(saved('disable:\r\n  - empty-env \r\n')).objects())).toEqual(kept);
    expect(await repository(saved('disable:\r\n  - nul\r\n')).render()).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('app/.unflap.yaml:2:5: '),
    });
  });

  it('loads no validator and no second parser without one', async () => {
    const loaded: string[] = [];
    vi.resetModules();
    for (const name of ['yaml', 'valibot']) {
      vi.doMock(name, (original) => {
        loaded.push(name);
        return original();
      });
    }
    const fresh = await import('../../src/config/settings.ts');
    const root = folderWith();
    const directories = [{ directory: root, repository: { root } }];
    await (await fresh.loadSettings({ directories }, { disable: ['nulls'] })).normalize([]);
    expect(loaded).toEqual([]);
    await fresh.loadSettings({ directories, config: 'enable: []' });
    expect(loaded.sort()).toEqual(['valibot', 'yaml']);
  });

  it('has a fingerprint that follows content, and not the work directory', async () => {
    const fingerprint = async (files = {}, choices = {}, environment = {}) => {
      const root = folderWith({ '.unflap.yaml': 'crds: [crd.yaml]', 'crd.yaml': widgetCrd('a'), ...files });
      return (await loadSettings({ directories: [{ directory: root, repository: { root } }] }, choices, environment))
        .fingerprint;
    };
    expect(await fingerprint()).toBe(await fingerprint());
    const others = [
      await fingerprint({ 'crd.yaml': widgetCrd('b') }),
      await fingerprint({ '.unflap.yaml': 'crds: [crd.yaml]\ndisable: [nulls]' }),
      await fingerprint({}, { disable: ['nulls'] }),
      await fingerprint({}, {}, { UNFLAP_ARGOCD_VERSION: '3.0' }),
    ];
    expect(others).not.toContain(await fingerprint());
  });
});

describe('more CRDs', () => {
  const app = { 'app/widget.yaml': widget('{ports: [{}]}') };
  const modeOf = (objects: ReturnType<typeof jsonLines>) => objects.at(-1).spec.ports[0].mode;

  it('come from the mounted folder, the repository and the render, the nearest winning', async () => {
    const { root, objects } = repository({ ...app, 'crds/sub/w.yml': widgetCrd('repo'), 'crds/values.yaml': 'a: 1' });
    const env = { UNFLAP_CRD_DIR: folderWith({ 'w.yaml': widgetCrd('mounted'), '..data/w.yaml': '{' }) };
    expect(modeOf(await objects())).toBeUndefined();
    expect(modeOf(await objects([], env))).toBe('mounted');
    for (const path of ['../crds', '/crds/sub/w.yml']) {
      writeFileSync(join(root, 'app/.unflap.yaml'), `crds: [${path}]`);
      expect(modeOf(await objects([], env))).toBe('repo');
    }
    writeFileSync(join(root, 'app/crd.yaml'), widgetCrd('render'));
    expect(modeOf(await objects([], env))).toBe('render');
  });

  it('give the same output from a compact file, which is never served as a manifest', async () => {
    const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objectsIn(widgetCrd('listed')) });
    const compact = await outputOf(unflap(['schemas'], { input: list }));
    expect(compact).not.toContain('A long story');
    expect(await outputOf(unflap(['schemas', '-'], { input: compact }))).toBe(compact);
    const { objects } = repository({ ...app, 'app/crds.json': compact, 'full.json': list });
    expect(await objects(['--crds', 'app/crds.json'])).toEqual(await objects(['--crds', 'full.json']));
    expect((await objects(['--crds', 'app/crds.json'])).map(({ spec }) => spec)).toEqual([
      { ports: [{ mode: 'listed' }] },
    ]);
  });

  it.each([
    ['missing.yaml', 'does not exist'],
    ['widget.yaml', 'holds no CRD'],
    ['../future.json', 'a newer unflap wrote this'],
  ])('fail the render for %s', async (path, message) => {
    const files = { ...app, 'app/.unflap.yaml': `crds: [${path}]`, 'future.json': '{"unflapSchemas":2}' };
    expect(await repository(files).render()).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });

  it.each([
    ['a relative path', 'crds: [../../OUTSIDE/crd.yaml]', undefined],
    ['a path from the root', 'crds: [/../OUTSIDE]', undefined],
    ['a link in a folder', 'crds: [../crds]', 'crds/link.yaml'],
    ['a linked .unflap.yaml', undefined, 'app/.unflap.yaml'],
  ])('stay inside the repository, through %s', async (_, config, link) => {
    const outside = folderWith({ 'crd.yaml': widgetCrd('outside') });
    const text = config?.replace('OUTSIDE', outside.split('/').at(-1) ?? '');
    const { root, render } = repository({ ...app, 'crds/.keep': '', ...(text && { 'app/.unflap.yaml': text }) });
    if (link) symlinkSync(join(outside, 'crd.yaml'), join(root, link));
    expect(await render()).toMatchObject({ status: 2, stderr: expect.stringContaining('is outside the repository') });
  });

  it('cannot be named without a directory', async () => {
    await expect(normalizeWith('crds: [crd.yaml]', web)).rejects.toThrow('"crds" needs a directory');
  });

  it('are what unflap schemas insists on', async () => {
    expect(await unflap(['schemas'], { input: web })).toMatchObject({ status: 2, stdout: '' });
  });
});
