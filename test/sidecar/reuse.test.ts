import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { chartWith } from '../e2e/sources.ts';
import { writeFiles } from '../support/files.ts';
import { describeWith } from '../support/needs.ts';
import { folderWith } from '../support/run.ts';
import { archiveOf } from './client.ts';
import { commit, configMap, givenSidecar, parameters } from './support.ts';

const plain = { 'a.yaml': configMap('{ a: b }') };
const cachedIn = (lines: { cache?: string }[]) => lines.map(({ cache }) => cache === 'memory');

test('the same files are answered without a render, at a later commit too', async () => {
  const { render, renders, metrics } = await givenSidecar();
  const first = await render(plain);
  expect(await render(plain, { env: { ...commit('b'), ARGOCD_GIT_ASKPASS_NONCE: 'new' } })).toEqual(first);
  expect(await render({ 'a.yaml': configMap('{ a: c }') })).toMatchObject([{ data: { a: 'c' } }]);
  expect(cachedIn(await renders(3))).toEqual([false, true, false]);
  expect(await metrics()).toMatchObject({
    'unflap_cache_hits_total{cache="memory"}': 1,
    'unflap_renders_total{result="success"}': 3,
  });
});

test('another path or other parameters get their own answer', async () => {
  const { render } = await givenSidecar();
  const files = { ...plain, 'sub/b.yaml': configMap('{ a: sub }').replace('settings', 'sub') };
  expect(await render(files)).toMatchObject([{ data: { a: 'b' } }]);
  expect(await render(files, { path: 'sub' })).toMatchObject([{ data: { a: 'sub' } }]);
  expect(await render(files, { env: parameters([{ name: 'directory', string: 'recurse: true' }]) })).toHaveLength(2);
});

test("a change to the administrator's files shows at once", async () => {
  const admin = folderWith({ 'config.yaml': '{}', 'crds/.keep': '' });
  const env = { UNFLAP_CONFIG: join(admin, 'config.yaml'), UNFLAP_CRD_DIR: join(admin, 'crds') };
  const widget = {
    'a.yaml': 'apiVersion: example.com/v1\nkind: Widget\nmetadata: { name: a }\nspec: { size: null }\n',
  };
  const crdOf = (kind: string) => {
    const spec = { type: 'object', properties: { size: { type: 'string' } } };
    const versions = [{ name: 'v1', schema: { openAPIV3Schema: { type: 'object', properties: { spec } } } }];
    const definition = { group: 'example.com', names: { kind }, scope: 'Namespaced', versions };
    const head = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', metadata: { name: kind } };
    return JSON.stringify({ ...head, spec: definition });
  };
  writeFiles(admin, { 'crds/gadget.json': crdOf('Gadget') });
  const { render, renders } = await givenSidecar(env);
  const spec = async () => (await render(widget))[0].spec;

  expect([await spec(), await spec()]).toEqual([{ size: null }, { size: null }]);
  writeFiles(admin, { 'crds/widget.json': crdOf('Widget') });
  expect(await spec()).toEqual({});
  writeFiles(admin, { 'config.yaml': 'disable: [nulls]' });
  expect(await spec()).toEqual({ size: null });
  expect(cachedIn(await renders(4))).toEqual([false, true, false, false]);
});

test('the cache keeps to its limit', async () => {
  const { render, metrics } = await givenSidecar({ UNFLAP_MAX_CACHE_MIB: '1' });
  const large = { 'a.yaml': configMap(`{ a: ${'x'.repeat(300_000)} }`) };
  for (const name of ['a', 'b', 'c', 'd', 'e']) await render(large, { env: { ARGOCD_APP_NAME: name } });
  expect((await metrics()).unflap_cache_bytes).toBeGreaterThan(900_000);
  expect((await metrics()).unflap_cache_bytes).toBeLessThanOrEqual(1024 * 1024);
});

/** Serves what `files` holds at the time. */
async function givenServer(files: Record<string, string | Buffer>) {
  const server = createServer(({ url = '' }, response) => response.writeHead(files[url] ? 200 : 404).end(files[url]));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

describeWith(['helm3', 'kustomize'], 'an unchanged source', () => {
  const showsValue = chartWith(configMap('{ a: "{{ .Values.a }}" }'));
  const random = chartWith(configMap('{ a: "{{ randAlphaNum 24 }}" }'));
  const valueIn = (objects: { data: { a: string } }[]) => objects[0]?.data.a;

  test('follows the revision where it uses it', async () => {
    const { render, renders } = await givenSidecar();
    const helm = parameters([{ name: 'helm-parameters', map: { a: '$ARGOCD_APP_REVISION_SHORT' } }]);
    const at = async (digit: string) => valueIn(await render(showsValue, { env: { ...helm, ...commit(digit) } }));
    expect([await at('a'), await at('a'), await at('b')]).toEqual(['aaaaaaa', 'aaaaaaa', 'bbbbbbb']);
    expect(cachedIn(await renders(3))).toEqual([false, true, false]);
  });

  test('follows a remote value file and a remote Kustomize resource', async () => {
    const served: Record<string, string> = {};
    const url = await givenServer(served);
    const { render } = await givenSidecar();
    const env = parameters([{ name: 'values-files', array: [`${url}/values.yaml`] }]);
    for (const value of ['one', 'two']) {
      Object.assign(served, { '/values.yaml': `a: ${value}`, '/a.yaml': configMap(`{ a: ${value} }`) });
      expect(valueIn(await render(showsValue, { env }))).toBe(value);
      expect(valueIn(await render({ 'kustomization.yaml': `resources: ["${url}/a.yaml"]` }))).toBe(value);
    }
  });

  test('follows a version range, and is reused at an exact version until the allow-list forbids it', async () => {
    const served: Record<string, string | Buffer> = {};
    const repoURL = await givenServer(served);
    const versions: object[] = [];
    function publish(version: string) {
      versions.unshift({ apiVersion: 'v2', name: 'shop', version, urls: [`${version}.tgz`] });
      served['/index.yaml'] = JSON.stringify({ apiVersion: 'v1', entries: { shop: versions } });
      served[`/${version}.tgz`] = archiveOf({
        'shop/Chart.yaml': `apiVersion: v2\nname: shop\nversion: ${version}\n`,
        'shop/templates/a.yaml': configMap('{ a: "{{ .Chart.Version }}" }'),
      });
    }
    const admin = folderWith({ 'remotes.yaml': '{}' });
    const { render, renders } = await givenSidecar({ UNFLAP_REMOTES_FILE: join(admin, 'remotes.yaml') });
    const pull = async (version: string) =>
      valueIn(
        await render({ README: '' }, { env: parameters([{ name: 'chart', map: { repoURL, name: 'shop', version } }]) }),
      );

    for (const version of ['1.0.0', '1.1.0']) {
      publish(version);
      expect([await pull('1.x'), await pull('1.0.0')]).toEqual([version, '1.0.0']);
    }
    expect(cachedIn(await renders(4))).toEqual([false, false, false, true]);
    writeFiles(admin, { 'remotes.yaml': 'allow: []' });
    await expect(pull('1.0.0')).rejects.toThrow('is not on the allow-list');
  });

  test('follows the store', async () => {
    const { render, renders, folder } = await givenSidecar();
    const first = valueIn(await render(random));
    expect(valueIn(await render(random, { env: commit('b') }))).toBe(first);
    rmSync(join(folder, 'state'), { recursive: true });
    expect(valueIn(await render(random))).not.toBe(first);
    expect(cachedIn(await renders(3))).toEqual([false, true, false]);
  });

  test('gives no remembered value to uploaded files, and keeps none of theirs', async () => {
    const { render } = await givenSidecar();
    const upload = { env: { ARGOCD_APP_REVISION: 'streamed' } };
    const values = [await render(random), await render(random, upload), await render(random, upload)].map(valueIn);
    expect(new Set(values).size).toBe(3);
    expect(valueIn(await render(random))).toBe(values[0]);
  });
});
