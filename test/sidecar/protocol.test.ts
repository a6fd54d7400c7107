import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { folderWith, jsonLines, outputOf, projectRoot, unflap } from '../support/run.ts';
import { archiveOf, callPlugin } from './client.ts';
import { configMap, givenRenderer, givenSidecar } from './support.ts';

const pluginFile = readFileSync(join(projectRoot, 'plugin.yaml'), 'utf8');
const archive = archiveOf({ 'a.yaml': configMap('{}') });

test('it answers with the objects of "unflap generate"', async () => {
  const cwd = join(projectRoot, 'examples/plain');
  const files = ['backup.yaml', 'route.yaml'].map((name) => [`apps/${name}`, readFileSync(join(cwd, name), 'utf8')]);
  const { render } = await givenSidecar();
  const expected = jsonLines(await outputOf(unflap(['generate'], { cwd })));
  expect(await render(Object.fromEntries(files), { path: 'apps' })).toEqual(expected);
});

test("it announces plugin.yaml's parameters, and claims no Application that does not name it", async () => {
  const { socket } = await givenSidecar();
  const { parameterAnnouncements } = await callPlugin(socket, 'getParametersAnnouncement', { archive });
  expect(JSON.parse(JSON.stringify(parameterAnnouncements))).toEqual(parse(pluginFile).spec.parameters.static);
  expect(await callPlugin(socket, 'matchRepository', { archive })).toMatchObject({ isSupported: false });
  expect(await callPlugin(socket, 'checkPluginConfiguration')).toMatchObject({ provideGitCreds: false });
});

test('a changed plugin.yaml asks for Git credentials', async () => {
  const folder = folderWith({ 'plugin.yaml': pluginFile.replace('provideGitCreds: false', 'provideGitCreds: true') });
  const { socket } = await givenSidecar({}, ['--config-dir-path', folder]);
  expect(await callPlugin(socket, 'checkPluginConfiguration')).toMatchObject({ provideGitCreds: true });
});

test("a request cannot change the administrator's settings, and leaves no variable for the next", async () => {
  const { render } = await givenSidecar({ UNFLAP_JSONNET_ENABLE: 'false', UNFLAP_MAX_RENDERS: '1' });
  const files = { 'a.yaml': configMap('{}'), 'b.jsonnet': 'error "ran"' };
  expect(await render(files, { env: { UNFLAP_JSONNET_ENABLE: 'true' } })).toHaveLength(1);
  await expect(render(files, { env: { ARGOCD_APP_PARAMETERS: '[' } })).rejects.toThrow('is not JSON');
  expect(await render({ 'a.yaml': configMap('{ a: b }') })).toHaveLength(1);
});

test("a request's Git credentials reach its renderer, and not the next request's", async () => {
  const template = JSON.stringify(configMap('{ nonce: %s }'));
  const { env } = givenRenderer(`console.log(${template}, process.env.ARGOCD_GIT_ASKPASS_NONCE ?? 'none')`);
  const { render } = await givenSidecar({ ...env, UNFLAP_MAX_RENDERS: '1' });
  const files = { 'kustomization.yaml': 'resources: [https://git.example.com/base.git]' };
  expect(await render(files, { env: { ARGOCD_GIT_ASKPASS_NONCE: 'mine' } })).toMatchObject([
    { data: { nonce: 'mine' } },
  ]);
  expect(await render(files)).toMatchObject([{ data: { nonce: 'none' } }]);
});

test('only the probes and the metrics are served over HTTP', async () => {
  const { url } = await givenSidecar();
  const paths = ['/healthz', '/readyz', '/metrics', '/', '/v1/normalize'];
  const statuses = await Promise.all(paths.map(async (path) => (await fetch(url + path)).status));
  expect(statuses).toEqual([200, 200, 200, 404, 404]);
});

test.each([
  [{ UNFLAP_MAX_RENDERS: '0' }, 'UNFLAP_MAX_RENDERS must be a whole number, at least 1'],
  [{ UNFLAP_MAX_RENDER_MIB: '1Gi' }, 'UNFLAP_MAX_RENDER_MIB must be a whole number'],
  [{ UNFLAP_METRICS_ADDRESS: '8638' }, 'UNFLAP_METRICS_ADDRESS must be HOST:PORT'],
  [{ ARGOCD_PLUGINSOCKFILEPATH: join(folderWith(), 'missing') }, 'its folder does not exist'],
])('it does not start with %o', async (env, message) => {
  const folder = folderWith();
  const result = await unflap(['sidecar'], { env: { ARGOCD_PLUGINSOCKFILEPATH: folder, TMPDIR: folder, ...env } });
  expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});
