import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { readApplications } from '../../src/sources/application.ts';
import { type Cluster, clusterTools, startCluster } from '../support/cluster.ts';
import { describeWith, toolPath } from '../support/needs.ts';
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

  test('is accepted, and opens only the store to the sidecar', async () => {
    await apply(await build());
    expect(await can('create', 'secrets', '-n', 'unflap-state')).toBe(true);
    expect(await can('get', 'secrets', '-n', 'argocd')).toBe(false);
    expect(await can('list', 'customresourcedefinitions')).toBe(false);
  });

  test('gives the token to the sidecar alone, and leaves the repo server first', async () => {
    const { automountServiceAccountToken, containers } = podOf(await build());
    expect(automountServiceAccountToken).toBe(false);
    expect(containers[0]).toEqual({ name: 'argocd-repo-server', image: 'argocd' });
    expect(containers[1].volumeMounts).toContainEqual(expect.objectContaining({ name: 'unflap-token' }));
  });

  test('reads CRDs once that is turned on', async () => {
    const text = await build((kustomization) => kustomization.replace('# - ../cluster-crds', '- ../cluster-crds'));
    await apply(text);
    expect(await can('list', 'customresourcedefinitions')).toBe(true);
    expect(podOf(text).containers[1].env).toContainEqual({ name: 'UNFLAP_CLUSTER_CRDS', value: 'true' });
  });

  test('has the same sidecar as the Helm values', async () => {
    const { repoServer } = parse(read('helm/values.yaml'));
    const { containers, volumes, automountServiceAccountToken } = podOf(await build());
    expect(repoServer).toEqual({
      automountServiceAccountToken,
      extraContainers: containers.slice(1),
      volumes: volumes.filter(({ name }: { name: string }) => name.startsWith('unflap')),
    });
  });
});

test('the Helm values grant what the manifests do', () => {
  const values = read('helm/values.yaml')
    .replace(/'\{\{.*serviceAccountName.*/, 'argocd-repo-server')
    .replace(/'\{\{.*namespace.*/, 'argocd')
    .replace(/ *helm\.sh\/resource-policy.*/, '');
  expect(parse(values).extraObjects).toEqual(objectsIn(read('state/rbac.yaml')));
  const [role] = objectsIn(read('cluster-crds/rbac.yaml'));
  expect(parse(read('helm/cluster-crds.yaml')).repoServer.clusterRoleRules.rules).toEqual(role.rules);
});

test('the example Application is one that the plugin takes', () => {
  expect(readApplications(join(deploy, 'application.yaml'), folderWith())).toMatchObject([{ path: 'helm-guestbook' }]);
});
