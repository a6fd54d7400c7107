import { expect, test } from 'vitest';
import { GENERATE_PATHS } from '../../src/argocd/generate-paths.ts';
import { widget, widgetCrd } from '../config/support.ts';
import { serveCharts } from '../sources/chart-server.ts';
import { outputOf } from '../support/program.ts';
import { application, givenApplication, type Json, kubectlApply, manifestOf, onPlugin } from './fixture/application.ts';
import type { ArgoCd } from './fixture/argo-cd.ts';
import { createProject } from './fixture/install.ts';
import { asYaml } from './fixture/migration.ts';
import { givenRepository } from './fixture/repository.ts';
import { describeInArgoCd, describeInOwnArgoCd } from './fixture/suites.ts';
import { chartWith, configMap } from './sources.ts';

const PROJECTS = '/apis/argoproj.io/v1alpha1/namespaces/argocd/appprojects';
const MERGE = 'application/merge-patch+json';
const inGroup = (yaml: string) => yaml.replaceAll('example.com', 'elsewhere.example.com');
const chart = {
  'Chart.yaml': JSON.stringify({ apiVersion: 'v2', name: 'shop', version: '1.0.0' }),
  'templates/settings.yaml': `---\n${configMap('{ mode: fast }')}`,
};
const pulling = (repoURL: string) => ({
  plugin: { name: 'unflap', parameters: [{ name: 'chart', map: { repoURL, name: 'shop', version: '1.0.0' } }] },
});
const errorOf = (status: Json): string => status.conditions?.[0]?.message ?? '';

describeInArgoCd('a custom resource whose CRD belongs to another Application', (argo) => {
  test('settles under server-side apply, where natively it does not', async () => {
    const repository = await givenRepository(argo(), {
      'operator/crd.yaml': inGroup(widgetCrd('fast')),
      'app/widget.yaml': inGroup(widget('{ports: [{}]}')),
    });
    const operator = await givenApplication(argo(), { name: 'widget-operator', source: repository.source('operator') });
    await operator.sync();
    const source = repository.source('app', onPlugin);
    const native = await givenApplication(argo(), {
      name: 'widget-native',
      source: repository.source('app'),
      mode: 'ssa',
    });
    await native.until('to be synced once Argo CD knows the kind', async () => {
      await native.trySync();
      return (await native.request('GET', '/managed-resources')).items?.some(
        ({ liveState }: Json) => liveState !== 'null',
      );
    });

    const byName = { destination: { name: 'in-cluster', namespace: 'widget-by-name' } };
    // Argo CD's API renders this one before it exists, and the sync reuses that output.
    await argo().cluster.call('POST', '/api/v1/namespaces', { metadata: { name: 'widget-created' } });
    await argo().request('POST', '/applications', manifestOf({ name: 'widget-created', source, mode: 'ssa' }));
    const apps = [
      await givenApplication(argo(), { name: 'widget-by-url', source, mode: 'ssa' }),
      await givenApplication(argo(), { name: 'widget-by-name', source, mode: 'ssa', spec: byName }),
      application(argo(), 'widget-created'),
    ];
    await Promise.all(apps.map((app) => app.sync()));

    const statuses = await Promise.all([native, ...apps].map(async (app) => (await app.currentStatus()).sync.status));
    expect(statuses).toEqual(['OutOfSync', 'Synced', 'Synced', 'Synced']);
  });
});

async function expectLimitToItsFolder(argo: ArgoCd, name: string) {
  const repository = await givenRepository(argo, {
    'base/a.yaml': `---\n${configMap('{}')}`,
    'base/kustomization.yaml': 'resources: [a.yaml]',
    'apps/shop/kustomization.yaml': 'resources: [../common]',
    'apps/common/kustomization.yaml': 'resources: [a.yaml]',
    'apps/common/a.yaml': `---\n${configMap('{ mode: fast }')}`,
  });
  const migrate = ['migrate', '--repo', repository.folder, '-'];
  await kubectlApply(
    argo,
    await outputOf(argo.unflap(migrate, asYaml([{ name, source: repository.source('apps/shop') }]))),
  );
  const app = application(argo, name);
  expect((await app.get()).metadata.annotations[GENERATE_PATHS]).toBe('/apps');
  expect(await app.manifests()).toMatchObject([{ data: { mode: 'fast' } }]);

  await repository.commit({ 'apps/common/kustomization.yaml': 'resources: [../../base]' });
  expect(errorOf(await app.refresh('hard'))).toMatch(/base.* is outside "apps".*manifest-generate-paths/);

  await app.patch({ metadata: { annotations: { [GENERATE_PATHS]: '/' } } });
  expect((await app.refresh('hard')).resources).toMatchObject([{ name: 'settings' }]);
}

describeInArgoCd('a migrated Application', (argo) => {
  test('is limited to its folder, and a file outside it fails with the remedy', () =>
    expectLimitToItsFolder(argo(), 'limited'));
});

async function givenProject(argo: ArgoCd, name: string, sourceRepos: string[], labels = {}) {
  await createProject(argo.cluster, name);
  await argo.cluster.call('PATCH', `${PROJECTS}/${name}`, { metadata: { labels }, spec: { sourceRepos } }, MERGE);
}

const settings = {
  version: '2.12',
  config: {
    globalProjects: JSON.stringify([{ projectName: 'global', labelSelector: { matchLabels: { tier: 'a' } } }]),
  },
  sidecarEnv: { UNFLAP_STATE_SKIP_PROJECTS: 'forgetful' },
  remotes: { credentials: [{ url: 'http://', projects: ['paying'], username: 'reader', password: 'secret' }] },
} as const;

describeInOwnArgoCd('Argo CD 2.12, which names no project', settings, (argo) => {
  test("an Application gets its own project's credentials, and no other does", async () => {
    const [{ http }, repository] = await Promise.all([
      serveCharts([chart], 'secret'),
      givenRepository(argo(), { x: '' }),
    ]);
    await createProject(argo().cluster, 'paying');
    const source = repository.source('.', pulling(http));
    const paying = await givenApplication(argo(), { name: 'paying', source, spec: { project: 'paying' } });
    const other = await givenApplication(argo(), { name: 'other', source });

    expect(errorOf(await other.refresh())).toContain('no credential for it in project "default"');
    expect(await paying.manifests()).toMatchObject([{ data: { mode: 'fast' } }]);

    const spec = { destination: { name: 'in-cluster', namespace: 'other' } };
    const namesake = await argo().request('POST', '/applications', manifestOf({ name: 'paying', source, spec }));
    expect(namesake.body.message).toContain('no credential for it');
  });

  test('a skipped project remembers nothing, and the others do', async () => {
    const repository = await givenRepository(argo(), chartWith(configMap('{ token: "{{ randAlphaNum 24 }}" }')));
    await createProject(argo().cluster, 'forgetful');
    const statuses = ['forgetful', 'default'].map(async (project) => {
      const app = await givenApplication(argo(), {
        name: `in-${project}`,
        source: repository.source('.', onPlugin),
        spec: { project },
      });
      await app.sync();
      await app.refresh('hard');
      return (await app.currentStatus()).sync.status;
    });
    expect(await Promise.all(statuses)).toEqual(['OutOfSync', 'Synced']);
  });

  test('sourceRepos limit the chart parameter exactly as they limit a native source', async () => {
    const [{ http }, repository] = await Promise.all([serveCharts([chart]), givenRepository(argo(), { x: '' })]);
    const host = new URL(http).origin;
    await givenProject(argo(), 'global', [http]);
    const cases: [string, string[], boolean, object?][] = [
      ['listed', [http.toUpperCase()], true],
      ['unlisted', [], false],
      ['star', [`${host}/*`], true],
      ['short-star', ['http://*'], false],
      ['double-star', ['http://**'], true],
      ['any-port', ['http://127.0.0.1:*/charts'], false],
      ['braces', [`${host}/{charts,other}`], false],
      ['denied', ['*', `!${host}/*`], false],
      ['other-denied', [`!${host}/other`], true],
      ['inherited', [], true, { tier: 'a' }],
      ['not-inherited', [], false, { tier: 'b' }],
    ];
    for (const [name, repos, , labels] of cases) await givenProject(argo(), name, [repository.url, ...repos], labels);

    const verdicts = cases.map(async ([project]) => {
      const sources = {
        native: { repoURL: http, chart: 'shop', targetRevision: '1.0.0' },
        plugin: repository.source('.', pulling(http)),
      };
      const isRendered = Object.entries(sources).map(async ([kind, source]) => {
        const app = await givenApplication(argo(), { name: `${project}-${kind}`, source, spec: { project } });
        const { status } = await app.until(
          'to be rendered or refused',
          ({ status }) => status?.resources || /is not permitted in project/.test(errorOf(status ?? {})),
        );
        return Boolean(status.resources);
      });
      return [project, ...(await Promise.all(isRendered))];
    });
    expect(await Promise.all(verdicts)).toEqual(cases.map(([project, , permits]) => [project, permits, permits]));
  });

  test("the chart parameter is held to the project when it is created by API, or set by the repository's override", async () => {
    const { http } = await serveCharts([chart]);
    const repository = await givenRepository(argo(), {
      'own/x': '',
      'override/.argocd-source.yaml': JSON.stringify(pulling(http)),
    });
    await givenProject(argo(), 'git-only', [repository.url]);
    const spec = { project: 'git-only' };
    const created = manifestOf({ name: 'by-api', source: repository.source('own', pulling(http)), spec });
    expect((await argo().request('POST', '/applications', created)).status).toBe(200);
    const overridden = await givenApplication(argo(), {
      name: 'overridden',
      source: repository.source('override', onPlugin),
      spec,
    });

    for (const app of [application(argo(), 'by-api'), overridden]) {
      expect(errorOf(await app.refresh())).toContain('is not permitted in project "git-only"');
    }
  });

  test('the limit to a folder holds though the whole repository is sent', () =>
    expectLimitToItsFolder(argo(), 'limited'));

  test("with only the first release's permissions, a render fails and names the missing one", async () => {
    const repository = await givenRepository(argo(), { 'widget.yaml': `---\n${configMap('{}')}` });
    await argo().cluster.call('DELETE', '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/unflap');
    const app = await givenApplication(argo(), { name: 'old-install', source: repository.source('.', onPlugin) });
    expect(errorOf(await app.refresh('hard'))).toMatch(
      /permission to get applications.*kubectl apply -k deploy\/state/,
    );
  });
});
