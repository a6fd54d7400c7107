import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { pack } from '../sources/chart-server.ts';
import { serve } from '../sources/support.ts';
import { objectsIn } from '../support/cases.ts';
import { describeWith } from '../support/needs.ts';
import { outputOf } from '../support/run.ts';
import { waitFor } from '../support/wait.ts';
import { givenApplication, onPlugin } from './fixture/application.ts';
import type { ArgoCd } from './fixture/argo-cd.ts';
import { ARGOCD_NAMESPACE, createProject } from './fixture/install.ts';
import { type Comparison, compareAll, compareWithNative, type Rendering, renderAll } from './fixture/migration.ts';
import { givenRepository, type Repository } from './fixture/repository.ts';
import { privateCharts } from './fixture/shared.ts';
import { describeInArgoCd } from './fixture/suites.ts';
import { files, optionCases } from './native-options.ts';
import { chartWith, configMap } from './sources.ts';

/** The case's Application, with its option or with only those beside it. */
function definitionOf(repository: Repository, option: string, isSet: boolean) {
  const { path, value, beside } = optionCases[option];
  const blocks = option.split('.');
  const key = blocks.pop() as string;
  const options = { ...beside, ...(isSet && { [key]: value }) };
  return {
    name: option.replace(/\.|(?=[A-Z])/g, '-').toLowerCase(),
    source: repository.source(
      path,
      blocks.reduceRight((inner, block) => ({ [block]: inner }), options),
    ),
  };
}

/** A Helm repository whose index points to a second host, which wants the login. Gives the repository's URL. */
async function serveIndexAndArchive({ cluster }: ArgoCd, archive: Buffer) {
  const { username, password } = privateCharts.login;
  const downloads = await serve(({ headers }, response) =>
    headers.authorization === `Basic ${btoa(`${username}:${password}`)}`
      ? response.end(archive)
      : response.writeHead(401).end(),
  );
  const entries = { shop: [{ name: 'shop', version: '1.0.0', urls: [`${downloads.url}/shop-1.0.0.tgz`] }] };

  // Argo CD logs in to a dependency's repository only over HTTPS. Any certificate will do.
  const tls = { cert: readFileSync(cluster.caFile), key: readFileSync(join(cluster.address.folder, 'apiserver.key')) };
  const index = createServer(tls, (_, response) => response.end(JSON.stringify({ apiVersion: 'v1', entries })));
  await once(index.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => index.close().closeAllConnections());
  return `https://127.0.0.1:${(index.address() as AddressInfo).port}`;
}

describeInArgoCd('native options, before and after migrate', (argo) => {
  for (const [block, needs] of [['helm'], ['kustomize'], ['directory'], ['directory.jsonnet', 'jsonnet']] as const) {
    describeWith(needs ? [needs] : [], block, () => {
      const options = Object.keys(optionCases).filter((option) => option.replace(/\.\w+$/, '') === block);
      let unset: Rendering[];
      let comparisons: Comparison[];

      beforeAll(async () => {
        const repository = await givenRepository(argo(), files);
        const definitions = (isSet: boolean) => options.map((option) => definitionOf(repository, option, isSet));
        unset = await renderAll(argo(), definitions(false));
        comparisons = await compareAll(argo(), repository, definitions(true));
      });

      test.for(options)('%s changes the objects, and the plugin gives the same ones', (option) => {
        const index = options.indexOf(option);
        const { native, ...migrated } = comparisons[index];

        expect(native).toEqual({ objects: expect.arrayContaining([expect.anything()]) });
        expect(native).not.toEqual(unset[index]);
        expect(migrated).toEqual({ plugin: native });
      });
    });
  }

  // Argo CD 3.4 has one Helm, so the option only says that the source is a chart.
  test('helm.version makes a chart of a folder that also has a kustomization', async () => {
    const { native, ...migrated } = await compareWithNative(argo(), {
      name: 'helm-version',
      files: { ...chartWith(configMap('{ from: chart }')), 'kustomization.yaml': 'resources: [missing.yaml]\n' },
      source: (repository) => repository.source('.', { helm: { version: 'v3' } }),
    });

    expect(native.objects).toMatchObject([{ data: { from: 'chart' } }]);
    expect(migrated).toEqual({ plugin: native });
  });

  test('helm.passCredentials reaches a dependency on another host than its index', async () => {
    const { project, login } = privateCharts;
    const url = await serveIndexAndArchive(argo(), pack(chartWith(configMap('{ from: dependency }'))));
    await createProject(argo().cluster, project);
    await argo().cluster.call('POST', `/api/v1/namespaces/${ARGOCD_NAMESPACE}/secrets`, {
      metadata: { name: project, labels: { 'argocd.argoproj.io/secret-type': 'repository' } },
      stringData: { type: 'helm', name: project, url, insecure: 'true', ...login },
    });
    await waitFor('Argo CD to know the project and its login', async () => {
      const { items } = (await argo().request('GET', '/repositories')).body;
      const { status } = await argo().request('GET', `/projects/${project}/detailed`);
      return status === 200 && items?.some((item) => item.repo === url);
    });
    const dependencies = [{ name: 'shop', version: '1.0.0', repository: url }];
    const compare = (name: string, helm: object) =>
      compareWithNative(argo(), {
        name,
        files: { 'Chart.yaml': JSON.stringify({ apiVersion: 'v2', name: 'mall', version: '1.0.0', dependencies }) },
        source: (repository) => repository.source('.', { helm }),
        spec: { project },
      });

    const unset = await compare('helm-keep-credentials', {});
    const { native, ...migrated } = await compare('helm-pass-credentials', { passCredentials: true });

    const unauthorized = { error: expect.stringContaining('401') };
    expect(unset).toEqual({ native: unauthorized, plugin: unauthorized });
    expect(native.objects).toMatchObject([{ data: { from: 'dependency' } }]);
    expect(migrated).toEqual({ plugin: native });
  });

  test("every option in Argo CD's API has a test", async () => {
    const { definitions } = await (await fetch(`http://${argo().address.host}/swagger.json`)).json();
    const options = ['helm', 'kustomize', 'directory', 'directory.jsonnet'].flatMap((block) => {
      const type = block.replace(/^(?:.*\.)?(.)/, (_, first) => `v1alpha1ApplicationSource${first.toUpperCase()}`);
      return Object.keys(definitions[type].properties).map((key) => `${block}.${key}`);
    });

    const tested = [...Object.keys(optionCases), 'directory.jsonnet', 'helm.version', 'helm.passCredentials'];
    expect(tested.toSorted()).toEqual(options.toSorted());
  });

  test('`argocd app manifests` prints the objects that these tests compare', async () => {
    const repository = await givenRepository(argo(), chartWith(configMap('{ from: chart }')));
    const app = await givenApplication(argo(), { name: 'printed', source: repository.source('.', onPlugin) });
    const objects = await app.manifests();

    const printed = await outputOf(argo().cli(['app', 'manifests', 'printed', '--revision', 'main']));

    expect(objectsIn(printed)).toEqual(objects);
    expect(objects).toHaveLength(1);
  });
});
