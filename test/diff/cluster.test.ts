import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { DiffReport } from '../../src/diff/report.ts';
import type { KubeObject } from '../../src/manifest/value.ts';
import { writeObjects } from '../../src/manifest/write.ts';
import { cases, objectsIn } from '../support/cases.ts';
import { type Cluster, clusterTools, startCluster } from '../support/cluster.ts';
import { describeWith } from '../support/needs.ts';
import { outputOf, projectRoot, unflap } from '../support/run.ts';

const verdicts = readFileSync(join(projectRoot, 'test/fixtures/cases/verdicts.tsv'), 'utf8')
  .trim()
  .split('\n')
  .map((row) => row.split('\t'));

const MODES = {
  client: { column: 4, flags: [] },
  server: { column: 5, flags: ['--server-side', '--force-conflicts'] },
};
type Mode = keyof typeof MODES;

const casesFor = (mode: Mode) =>
  cases.flatMap((each) => {
    const verdict = verdicts.find(([name]) => name === each.name)?.[MODES[mode].column];
    return verdict === 'synced' || verdict === 'out-of-sync' ? [{ ...each, verdict }] : [];
  });

describeWith(clusterTools('1.34'), 'unflap diff against a real API server', () => {
  let cluster: Cluster;
  const kubectl = (args: string[], objects: KubeObject[] = []) =>
    outputOf(cluster.kubectl(args, writeObjects(objects, 'json')));

  async function sync(objects: KubeObject[], namespace: string, mode: Mode) {
    const apply = ['apply', '-n', namespace, '--validate=false', '--field-manager=argocd-controller', '-f', '-'];
    const crds = objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
    await cluster.request('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
    if (crds.length > 0) {
      await kubectl([...apply, ...MODES[mode].flags], crds);
      await kubectl(['wait', '--for=condition=Established', '-f', '-'], crds);
    }
    await kubectl([...apply, ...MODES[mode].flags], objects);
  }

  const diffOf = (objects: KubeObject[], namespace: string, args: string[] = []) =>
    unflap(['diff', '-', '-n', namespace, '-o', 'json', ...args], {
      input: writeObjects(objects, 'json'),
      env: { KUBECONFIG: cluster.kubeconfig },
    });

  async function differences(...args: Parameters<typeof diffOf>) {
    const report: DiffReport = JSON.parse((await diffOf(...args)).stdout);
    return report.objects.flatMap((object) => object.differences).filter((each) => each.class !== 'noise');
  }

  beforeAll(async () => {
    cluster = await startCluster('1.34');
  });
  afterAll(() => cluster?.stop());

  describe.each(['client', 'server'] as const)('after a %s-side sync', (mode) => {
    it.each(casesFor(mode))('agrees with Argo CD that $name is $verdict', async (each) => {
      const [namespace, settled] = [`${mode}-${each.name}`, each.settled('1.34')];
      await sync(settled, namespace, mode);
      for (const { kind, name, patch } of each.controllerPatches) {
        const json = ['--type=json', '-p', JSON.stringify(patch), '--field-manager=operator'];
        const { apiVersion = '' } = settled.find((object) => object.kind === kind) ?? {};
        const type = apiVersion.includes('/') ? `${kind}.${apiVersion.split('/')[0]}` : kind;
        await kubectl(['patch', '-n', namespace, type, name ?? '', ...json]);
      }
      const { status, stdout, stderr } = await diffOf(each.input, namespace);
      expect(status, stdout + stderr).toBe(each.verdict === 'synced' ? 0 : 1);
      // The other mode must not find this one's last-applied.
      const shared = settled.filter(({ kind }) => /^(?:Cluster|Validating|Mutating|APIService|Custom)/.test(kind));
      if (shared.length > 0) await kubectl(['delete', '-f', '-'], shared);
    });

    const web = (fields = '') =>
      objectsIn(`
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 2
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              hostNetwork: false
              containers: [{name: web, image: "web:1", imagePullPolicy: "", ports: [{containerPort: 80}], ${fields}}]`);
    const pod = 'spec.template.spec';

    it('reports a changed image, a changed replica count and hostNetwork turned on', async () => {
      const edit = (...args: string[]) => kubectl([...args, '-n', mode]);
      await sync(web(), mode, mode);
      await edit('rollout', 'restart', 'deployment/web');
      expect(await differences(web(), mode)).toEqual([]);

      await edit('set', 'image', 'deployment/web', 'web=web:2');
      await edit('patch', 'deployment/web', '-p', '{"spec":{"replicas":5}}', '--field-manager=autoscaler');
      await edit('patch', 'deployment/web', '-p', '{"spec":{"template":{"spec":{"hostNetwork":true}}}}');
      expect(await differences(web(), mode)).toMatchObject([
        { class: 'managed', path: 'spec.replicas', desired: 2, live: 5, manager: 'autoscaler' },
        { class: 'drift', path: `${pod}.containers[name=web].image`, live: 'web:2', manager: 'kubectl-set' },
        { class: 'drift', path: `${pod}.hostNetwork`, desired: false, live: true },
      ]);
    });

    it('reports what left Git, and not what others added beside it', async () => {
      const namespace = `${mode}-left`;
      await sync(web('workingDir: /srv, env: [{name: KEPT, value: a}, {name: GONE, value: b}]'), namespace, mode);
      await kubectl(['set', 'env', '-n', namespace, 'deployment/web', 'ADDED=c']);
      expect(await differences(web('env: [{name: KEPT, value: a}]'), namespace)).toMatchObject([
        { class: 'drift', path: `${pod}.containers[name=web].workingDir`, live: '/srv' },
        { class: 'drift', path: `${pod}.containers[name=web].env[name=GONE]` },
      ]);
    });
  });

  const absent = objectsIn(
    'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n---\napiVersion: none.example.com/v1\nkind: B\nmetadata: {name: b}' +
      '\n---\napiVersion: v1\nkind: Namespace\nmetadata: {name: default, namespace: other}',
  );

  it('finds objects missing, even of a kind that the cluster does not serve', async () => {
    const { status, stdout } = await diffOf(absent, 'default');
    const { objects }: DiffReport = JSON.parse(stdout);
    expect([status, ...objects.map((object) => object.status)]).toEqual([1, 'missing', 'missing', 'synced']);
  });

  it('fails, and finds nothing missing, when the cluster cannot be read', async () => {
    const failure = {
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/^unflap: .*(?:context|cannot reach).+\n$/),
    };
    expect(await diffOf(absent, 'default', ['--context', 'nowhere'])).toMatchObject(failure);
    await cluster.stopApiServer();
    expect(await diffOf(absent, 'default')).toMatchObject(failure);
  });
});
