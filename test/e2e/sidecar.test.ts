import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { metricsAt } from '../sidecar/client.ts';
import { waitFor } from '../support/wait.ts';
import { givenApplication, type Json, onPlugin } from './fixture/application.ts';
import type { OwnArgoCd } from './fixture/argo-cd.ts';
import { installCrds } from './fixture/install.ts';
import { compareWithNative } from './fixture/migration.ts';
import { givenRepository } from './fixture/repository.ts';
import { fronts } from './fixture/sidecar.ts';
import { describeInOwnArgoCd } from './fixture/suites.ts';
import { chartWith, configMap } from './sources.ts';

const withToken = chartWith(configMap('{ token: "{{ randAlphaNum 24 }}", mode: "{{ .Values.mode }}" }'));
const withValueFile = (file: string) => ({
  plugin: { ...onPlugin.plugin, parameters: [{ name: 'values-files', array: [file] }] },
});
const errorIn = ({ conditions }: Json) => conditions?.find(({ type }: Json) => type === 'ComparisonError')?.message;
const liveData = async (argo: OwnArgoCd, namespace: string) =>
  (await argo.cluster.call('GET', `/api/v1/namespaces/${namespace}/configmaps/settings`)).data;

describeInOwnArgoCd('the sidecar in Argo CD', {}, (argo) => {
  describe.each(fronts)('with the %s server', (front) => {
    beforeAll(() => argo().sidecar.restart({}, front));

    test.concurrent.for([
      ['chart', { ...chartWith(configMap('{ mode: "{{ .Values.mode }}" }')), 'values.yaml': 'mode: "é\\u2028"' }],
      [
        'kustomization',
        {
          'kustomization.yaml': 'namePrefix: a-\nresources: [b]',
          b: { link: 'c' },
          c: `---\n${configMap('{ mode: fast }')}`,
        },
      ],
      ['directory', { 'a.yaml': `---\n${configMap('{ mode: fast }')}` }],
    ] as const)('a %s renders as natively', async ([kind, files], { expect }) => {
      const name = `${front}-${kind}`;
      const { native, plugin } = await compareWithNative(argo(), { name, files, source: (repo) => repo.source('.') });
      expect(native.objects).toMatchObject([{ data: { mode: expect.any(String) } }]);
      expect(plugin).toEqual(native);
    });

    test.concurrent('a commit that yields no objects fails, and prunes nothing', async () => {
      const repository = await givenRepository(argo(), { 'a.yaml': `---\n${configMap('{ mode: fast }')}` });
      const app = await givenApplication(argo(), { name: `${front}-empty`, source: repository.source('.', onPlugin) });
      await app.sync();

      await repository.commit({ 'a.yaml': '' });
      expect(errorIn(await app.refresh())).toContain('allow-empty');
      expect((await app.trySync({ prune: true })).phase).toBe('Error');
      expect(await liveData(argo(), app.name)).toEqual({ mode: 'fast' });
    });

    test.concurrent("Argo CD's UI is offered the parameters", async () => {
      const source = (await givenRepository(argo(), withToken)).source('.', onPlugin);
      const { name } = await givenApplication(argo(), { name: `${front}-parameters`, source });
      const path = `/repositories/${encodeURIComponent(source.repoURL)}/appdetails`;
      const { body } = await argo().request('POST', path, { source, appName: name, appProject: 'default' });
      expect(body.plugin.parametersAnnouncement).toContainEqual(
        expect.objectContaining({ name: 'values-files', title: 'Helm value files', collectionType: 'array' }),
      );
    });

    test('a generated value outlives an edit, and a change to the other server', async () => {
      const repository = await givenRepository(argo(), withToken);
      const app = await givenApplication(argo(), { name: `${front}-kept`, source: repository.source('.', onPlugin) });
      await app.sync();
      const { token } = await liveData(argo(), app.name);

      await argo().sidecar.restart({}, front === 'stock' ? 'resident' : 'stock');
      await repository.commit({ 'values.yaml': 'mode: slow' });
      await app.refresh();
      await app.sync();
      expect(await liveData(argo(), app.name)).toEqual({ token, mode: 'slow' });
    });
  });

  describe('resident', () => {
    beforeAll(() => argo().sidecar.restart());
    const hits = async () => (await metricsAt(argo().sidecar.metricsUrl))['unflap_cache_hits_total{cache="memory"}'];

    test('a new commit of the same files needs no render, until the record is lost', async () => {
      const repository = await givenRepository(argo(), withToken);
      const app = await givenApplication(argo(), { name: 'unchanged', source: repository.source('.', onPlugin) });
      await app.sync();
      const before = Number(await hits());

      await repository.commit({});
      await app.refresh();
      expect((await app.currentStatus()).sync.status).toBe('Synced');
      expect(await hits()).toBeGreaterThan(before);

      await argo().cluster.call('DELETE', '/api/v1/namespaces/unflap-state/secrets');
      expect(errorIn(await app.refresh('hard'))).toContain('allowNew');
    });

    test('the same files are rendered again when their CRD arrives', async () => {
      const widget = 'apiVersion: example.com/v1\nkind: Widget\nmetadata: { name: a }\nspec: { size: null }\n';
      const repository = await givenRepository(argo(), { 'a.yaml': widget });
      const app = await givenApplication(argo(), { name: 'late-crd', source: repository.source('.', onPlugin) });
      expect(await app.manifests()).toMatchObject([{ spec: { size: null } }]);

      const spec = { type: 'object', properties: { size: { type: 'string' } } };
      const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
      const versions = [{ name: 'v1', served: true, storage: true, schema }];
      const names = { kind: 'Widget', plural: 'widgets' };
      await installCrds(argo().cluster, [
        {
          metadata: { name: 'widgets.example.com' },
          spec: { group: 'example.com', scope: 'Namespaced', names, versions },
        },
      ]);
      await waitFor('the null to go', async () => !('size' in (await app.manifests())[0].spec));
    });

    test('kill -9 in the middle of a render prunes nothing and rotates nothing', async () => {
      // The render is under way for as long as its value file is held back.
      let held: ServerResponse[] | undefined;
      const server = createServer((_, response) => (held ? held.push(response) : response.end('{}')));
      await once(server.listen(0, '127.0.0.1'), 'listening');
      onTestFinished(() => void server.close().closeAllConnections());
      const valueFile = `http://127.0.0.1:${(server.address() as AddressInfo).port}/values.yaml`;
      const repository = await givenRepository(argo(), withToken);
      const source = repository.source('.', withValueFile(valueFile));
      const app = await givenApplication(argo(), { name: 'killed', source });
      await app.sync();
      const before = await liveData(argo(), app.name);

      held = [];
      await repository.commit({ 'values.yaml': 'mode: slow' });
      const refreshed = app.refresh();
      await waitFor('the render to start', () => held?.length);
      await argo().sidecar.kill();
      held = undefined;
      expect(errorIn(await refreshed)).toContain('Unavailable');
      expect(await liveData(argo(), app.name)).toEqual(before);

      await argo().sidecar.restart();
      await app.refresh('hard');
      await app.sync({ prune: true });
      expect(await liveData(argo(), app.name)).toEqual({ token: before.token, mode: 'slow' });
    });
  });
});
