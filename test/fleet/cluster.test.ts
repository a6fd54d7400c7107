import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { argoCrd, installCrds } from '../e2e/fixture/install.ts';
import { givenRepository } from '../e2e/fixture/repository.ts';
import { type Cluster, clusterTools, startCluster } from '../support/cluster.ts';
import { describeWith, pathWith } from '../support/needs.ts';
import { folderWith, outputOf, projectRoot, unflap } from '../support/run.ts';

const chart = {
  'Chart.yaml': JSON.stringify({ apiVersion: 'v2', name: 'db', version: '1.0.0' }),
  'templates/secret.yaml':
    'apiVersion: v1\nkind: Secret\nmetadata: { name: db }\nstringData: { password: "{{ randAlpha 12 }}" }\n',
};
const crd = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', ...argoCrd('Rollout') };
const STORE = '/api/v1/namespaces/unflap-state';

describeWith(['git', 'helm3', ...clusterTools('1.34')], 'a fleet in a cluster where no Argo CD runs', () => {
  let cluster: Cluster;
  let run: (...args: string[]) => ReturnType<typeof unflap>;
  const applications = (namespace: string) => `/apis/argoproj.io/v1alpha1/namespaces/${namespace}/applications`;

  beforeAll(async () => {
    cluster = await startCluster('1.34');
    const env = { KUBECONFIG: cluster.kubeconfig, PATH: pathWith('git', 'helm3'), HOME: folderWith() };
    run = (...args) => unflap(args, { env });
    await installCrds(cluster, [argoCrd('Application')]);
    for (const name of ['argocd', 'team']) await cluster.call('POST', '/api/v1/namespaces', { metadata: { name } });
    await outputOf(cluster.kubectl(['apply', '-f', join(projectRoot, 'deploy/state/rbac.yaml')]));
    await cluster.call('POST', '/api/v1/namespaces/team/secrets', {
      metadata: { name: 'db' },
      stringData: { password: 'runningvalue' },
    });
    await cluster.call('POST', '/api/v1/namespaces/argocd/secrets', {
      metadata: { name: 'production', labels: { 'argocd.argoproj.io/secret-type': 'cluster' } },
      stringData: {
        name: 'production',
        server: cluster.url,
      },
    });
    const repository = await givenRepository({ folder: folderWith() }, chart);
    const create = (namespace: string, name: string, destination: string, fields = {}, more = {}) =>
      cluster.call('POST', applications(namespace), {
        ...{ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name, labels: { destination } } },
        spec: {
          source: repository.source('.', fields),
          destination: { name: destination, namespace: 'team' },
        },
        status: { controllerNamespace: 'argocd' },
        ...more,
      });
    await create('team', 'db', 'production');
    await create('argocd', 'far', 'elsewhere');
    await create('argocd', 'busy', 'in-cluster', {}, { operation: { sync: {} } });
    await create('argocd', 'odd', 'in-cluster', { path: '<b>|@all' });
  });
  afterAll(() => cluster?.stop());

  test('scan finds a destination by its name, and judges from the source where no context reaches it', async () => {
    const { stdout, status } = await run('scan', '-l', 'destination!=in-cluster', '-o', 'json');
    expect(status).toBe(1);
    expect(JSON.parse(stdout).applications).toMatchObject([
      { name: 'far', verdict: 'unflap-fixes', notCompared: expect.stringContaining('--destination elsewhere=') },
      { name: 'team/db', verdict: 'unflap-fixes', argoCd: 'out-of-sync', next: 'unflap adopt team/db' },
    ]);
    expect(stdout).not.toMatch(/runningvalue|cnVubmluZ3ZhbHVl/);
    expect((await cluster.call('GET', `${STORE}/secrets`)).items).toEqual([]);
  });

  test("an Application's text does not become Markdown", async () => {
    const { stdout } = await run('scan', 'odd', '-o', 'markdown');
    expect(stdout).toMatch(/^\| odd \| could not be read \|[^|]*\|[^|<@]*all[^|]*\|$/m);
  });

  test.each([
    [['scan', 'db'], 'did you mean "team/db"?'],
    [['scan', '--destination', 'elsewhere=nowhere'], 'unknown context "nowhere"'],
    [['adopt'], 'give either --all'],
    [['adopt', '--project', 'none'], 'no Application matches'],
  ])('refuses %j', async (args, reason) => {
    expect(await run(...args)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(reason) });
  });

  test('adopt goes on past failures, and its record outlasts a restore but not its Application', async () => {
    const { stdout, status } = await run('adopt', '--all');
    expect(status).toBe(1);
    for (const part of [
      /^team\/db {2}nothing will change/m,
      /^busy .*\n {2}a sync is running/m,
      /^far .*\n {2}no context/m,
    ])
      expect(stdout).toMatch(part);

    await outputOf(
      run(
        'schemas',
        '--publish',
        '--destination',
        'elsewhere',
        join(folderWith({ 'crd.json': JSON.stringify(crd) }), 'crd.json'),
      ),
    );
    const contents = async () => {
      const lists = await Promise.all(
        ['secrets', 'configmaps'].map((plural) => cluster.call('GET', `${STORE}/${plural}`)),
      );
      return lists
        .flatMap(({ items }) => items)
        .map(({ metadata, data, binaryData }) => [metadata.name, data, binaryData]);
    };
    const [before, backup] = [await contents(), join(folderWith(), 'backup.json')];
    expect(before).toHaveLength(2);
    await outputOf(run('state', 'backup', backup));
    for (const plural of ['secrets', 'configmaps']) await cluster.call('DELETE', `${STORE}/${plural}`);
    await outputOf(run('state', 'restore', backup));
    await outputOf(run('state', 'prune', '--yes'));
    expect(await contents()).toEqual(before);

    await cluster.call('DELETE', `${applications('team')}/db`);
    expect(await outputOf(run('state', 'prune'))).toContain('Application "team_db"');
    expect(await contents()).toEqual(before);
    await outputOf(run('state', 'prune', '--yes'));
    expect(await contents()).toEqual(before.slice(1));
  });
});
