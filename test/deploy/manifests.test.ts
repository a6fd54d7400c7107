import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { applicationSources, readApplications } from '../../src/sources/application.ts';
import { type Cluster, clusterTools, startCluster } from '../support/cluster.ts';
import { cliPath } from '../support/files.ts';
import { describeWith, pathWith, toolPath } from '../support/needs.ts';
import { folderWith, outputOf, projectRoot, run } from '../support/run.ts';

const deploy = join(projectRoot, 'deploy');
const objectsIn = (text: string) => parseAllDocuments(text).map((document) => document.toJS());
const read = (name: string) => readFileSync(join(deploy, name), 'utf8');

/** Builds deploy/ with a local file in place of the install manifests that it would download. */
async function build(edit = (kustomization: string) => kustomization) {
  const copy = folderWith();
  cpSync(deploy, copy, { recursive: true });
  cpSync(join(import.meta.dirname, 'fixtures/install.yaml'), join(copy, 'argo-cd/install.yaml'));
  const kustomization = edit(read('argo-cd/kustomization.yaml').replace(/https:.*/, 'install.yaml'));
  writeFileSync(join(copy, 'argo-cd/kustomization.yaml'), kustomization);
  return outputOf(run(toolPath('kustomize'), ['build', copy]));
}

const podOf = (text: string) => objectsIn(text).find(({ kind }) => kind === 'Deployment').spec.template.spec;

describeWith(['kustomize', ...clusterTools('1.34')], 'the Kustomize install', () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster('1.34');
    await outputOf(cluster.kubectl(['create', 'namespace', 'argocd']));
  });
  afterAll(() => cluster?.stop());

  const apply = (text: string) => outputOf(cluster.kubectl(['apply', '--server-side', '-f', '-'], text));
  const can = async (...action: string[]) =>
    (await cluster.kubectl(['auth', 'can-i', ...action, '--as=system:serviceaccount:argocd:argocd-repo-server']))
      .status === 0;

  test('is accepted, and opens no Secret outside the store to the sidecar', async () => {
    await apply(await build());
    expect(await can('create', 'secrets', '-n', 'unflap-state')).toBe(true);
    expect(await can('get', 'secrets', '-n', 'argocd')).toBe(false);
    expect(await can('list', 'customresourcedefinitions')).toBe(true);
    expect(await can('get', 'configmaps/argocd-rbac-cm', '-n', 'argocd')).toBe(false);
  });

  test('gives the token to the sidecar alone, and leaves the repo server first', async () => {
    const { automountServiceAccountToken, containers } = podOf(await build());
    expect(automountServiceAccountToken).toBe(false);
    expect(containers[0]).toMatchObject({ name: 'argocd-repo-server', image: 'argocd' });
    expect(containers[0]).not.toHaveProperty('volumeMounts');
    expect(containers[1].volumeMounts).toContainEqual(expect.objectContaining({ name: 'unflap-token' }));
  });

  test('probes and scrapes the port that the sidecar serves, once monitoring is turned on', async () => {
    const text = await build((kustomization) => kustomization.replace('# - ../monitoring', '- ../monitoring'));
    const specOf = (wanted: string) => objectsIn(text).find(({ kind }) => kind === wanted).spec;
    const { ports, env, readinessProbe, livenessProbe } = podOf(text).containers[1];
    const [{ name, containerPort }] = ports;
    expect(env).toContainEqual({ name: 'UNFLAP_METRICS_ADDRESS', value: `:${containerPort}` });
    const users = [readinessProbe.httpGet, livenessProbe.httpGet, ...specOf('PodMonitor').podMetricsEndpoints];
    expect(users.map(({ port }) => port)).toEqual([name, name, name]);
    expect(specOf('NetworkPolicy').ingress).toMatchObject([
      { ports: [{ port: 8081 }] },
      { ports: [{ port: containerPort }] },
    ]);
  });

  test('leaves the user to the image and to OpenShift', async () => {
    const { securityContext } = podOf(await build()).containers[1];
    expect(securityContext.runAsNonRoot).toBe(true);
    expect(securityContext).not.toHaveProperty('runAsUser');
  });
});

/** The repo server's pod, from a stand-in for the argo-cd chart. */
async function podOfChart(values: object = {}) {
  const own = join(folderWith({ 'values.yaml': JSON.stringify({ global: { env: [] }, ...values }) }), 'values.yaml');
  const chart = join(import.meta.dirname, 'fixtures/chart');
  const args = ['template', 'argocd', chart, '-f', own, '-f', join(deploy, 'helm/values.yaml')];
  return podOf(await outputOf(run(toolPath('helm3'), args)));
}

describeWith(['helm3', 'kustomize'], 'the Helm values', () => {
  const podNamespace = { valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } };

  test('give the same sidecar and parameters as the Kustomize install', async () => {
    const [fromChart, built] = await Promise.all([podOfChart(), build()]);
    const { containers, volumes, automountServiceAccountToken } = podOf(built);
    const sidecar = fromChart.containers[1];
    const env = sidecar.env.filter(({ name }: { name: string }) => name !== 'UNFLAP_HELM_NAMESPACE');
    expect({ ...sidecar, env }).toEqual(containers[1]);
    expect(fromChart.containers[0].env).toEqual(expect.arrayContaining(containers[0].env));
    expect(fromChart.automountServiceAccountToken).toBe(automountServiceAccountToken);
    expect(fromChart.volumes).toEqual(volumes.filter(({ name }: { name: string }) => name.startsWith('unflap')));
    const { data } = objectsIn(built).find(({ metadata }) => metadata.name === 'argocd-cmd-params-cm');
    expect(parse(read('helm/values.yaml')).configs.params).toEqual(data);
  });

  test("pass on the chart's global variables and mounts", async () => {
    const env = [{ name: 'HTTPS_PROXY', value: 'http://{{ .Release.Name }}:3128' }];
    const extraVolumeMounts = [{ name: 'authorities', mountPath: '/etc/authorities' }];
    const sidecar = (await podOfChart({ global: { env, extraVolumeMounts } })).containers[1];
    expect(sidecar.env.slice(-2)).toEqual([
      { name: 'UNFLAP_STATE_NAMESPACE', value: 'unflap-state' },
      { name: 'HTTPS_PROXY', value: 'http://argocd:3128' },
    ]);
    expect(sidecar.volumeMounts).toContainEqual(extraVolumeMounts[0]);
  });

  test("keep the pod's namespace for a release that names none, natively and on the plugin", async () => {
    const [repoServer, sidecar] = (await podOfChart()).containers;
    const inPod = (container: { env: { name: string }[] }) =>
      Object.fromEntries(
        container.env
          .filter(({ name, ...rest }) => isDeepStrictEqual(rest, podNamespace))
          .map(({ name }) => [name, 'gitops']),
      );
    const cwd = folderWith({
      'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
      'templates/a.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: in-{{ .Release.Namespace }}\n',
    });
    const env = { PATH: pathWith('helm3'), HOME: folderWith() };
    const native = run(toolPath('helm3'), ['template', '.'], { cwd, env: { ...env, ...inPod(repoServer) } });
    const plugin = run(process.execPath, [cliPath, 'generate'], { cwd, env: { ...env, ...inPod(sidecar) } });
    expect(await outputOf(native)).toContain('in-gitops');
    expect(await outputOf(plugin)).toContain('in-gitops');
  });
});

describeWith(['argocd-2.12', 'argocd-3.4'], 'the Dockerfile', () => {
  test.each([
    ['argocd-2.12', 'v0.20.0'],
    ['argocd-3.4', 'v0.21.0'],
  ] as const)("finds the version of go-jsonnet in %s's binary", async (tool, version) => {
    const [, flags = '', pattern = ''] = /grep ([^']*) '(.*)' /.exec(read('../Dockerfile')) ?? [];
    expect(await outputOf(run('grep', [...flags.split(' '), pattern, toolPath(tool)]))).toBe(`${version}\n`);
  });
});

test('the Helm values grant what the manifests do', () => {
  const values = read('helm/values.yaml')
    .replace(/'\{\{.*serviceAccountName.*/g, 'argocd-repo-server')
    .replace(/'\{\{.*namespace.*/g, 'argocd')
    .replace(/ *helm\.sh\/resource-policy.*/, '');
  expect(parse(values).extraObjects).toEqual(objectsIn(read('state/rbac.yaml')));
});

test('the example Application is one that the plugin takes', () => {
  const applications = readApplications([{ file: 'application.yaml', text: read('application.yaml') }], 'deploy');
  expect(applications.flatMap((each) => applicationSources(each, folderWith()))).toMatchObject([
    { path: 'helm-guestbook' },
  ]);
});
