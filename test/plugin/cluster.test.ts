import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { askCluster } from '../../src/plugin/cluster.ts';
import { widget, widgetCrd } from '../config/support.ts';
import { chartWith, configMap } from '../e2e/sources.ts';
import { serviceAccountEnv } from '../kubernetes/account.ts';
import { type Cluster, clusterTools, startCluster } from '../support/cluster.ts';
import { describeWith, pathWith } from '../support/needs.ts';
import { folderWith, jsonLines, outputOf, projectRoot, unflap } from '../support/run.ts';

const GIT = 'https://git.example.com/fleet.git';
const values = (string: string) => [{ name: 'values', string }];
const source = (path: string, fields = {}) => ({ repoURL: GIT, path, targetRevision: 'main', ...fields });

describeWith(['helm3', ...clusterTools('1.34')], 'what the cluster says about a request', () => {
  let cluster: Cluster;
  let pod: Record<string, string>;
  const kubectl = (args: string[], input?: string) => outputOf(cluster.kubectl(args, input));
  beforeAll(async () => {
    vi.stubEnv('UNFLAP_CACHE_DIR', folderWith());
    cluster = await startCluster('1.34');
    const account = await serviceAccountEnv(cluster, 'argocd', 'argocd-repo-server');
    pod = { ...account, UNFLAP_STATE_NAMESPACE: 'unflap-state' };
    for (const folder of ['state', 'publish-schemas'])
      await kubectl(['apply', '-k', join(projectRoot, 'deploy', folder)]);
    await kubectl(['create', 'namespace', 'team']);
    await kubectl(['apply', '-f', '-'], widgetCrd('own'));
  });
  afterAll(() => cluster?.stop());

  function given(name: string, spec: object = {}, fields: object = {}, namespace = 'argocd') {
    const destination = { name: 'in-cluster', namespace: 'retail' };
    const object = {
      metadata: { name, namespace },
      spec: { project: 'shops', source: source('app'), destination, ...spec },
    };
    return kubectl(
      ['apply', '-f', '-'],
      JSON.stringify({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', ...object, ...fields }),
    );
  }
  const request = (name: string, env = {}) => ({
    ...pod,
    ARGOCD_APP_NAME: name,
    ARGOCD_APP_NAMESPACE: 'retail',
    ARGOCD_APP_REVISION: 'abc',
    ARGOCD_APP_SOURCE_REPO_URL: GIT.replace(/\.git$/, ''),
    ARGOCD_APP_SOURCE_PATH: 'app',
    ARGOCD_APP_SOURCE_TARGET_REVISION: 'main',
    ...env,
  });
  const ask = (name: string, env = {}) => askCluster(request(name, env));

  test('Applications of one name in two namespaces are told apart', async () => {
    await given('shop');
    await given('shop', { project: 'team' }, {}, 'team');
    const matched = { kind: 'matched', sourceIndex: 0, isPreview: false };
    expect(await ask('shop')).toMatchObject({
      project: 'shops',
      match: { ...matched, application: { namespace: 'argocd' } },
    });
    expect(await ask('team_shop')).toMatchObject({
      project: 'team',
      match: { ...matched, application: { namespace: 'team' } },
    });
    for (const name of ['new', 'nowhere_shop', '../shop']) expect((await ask(name))?.match).toEqual({ kind: 'absent' });
    expect(await ask('shop', { KUBERNETES_SERVICE_HOST: '' })).toBeUndefined();
  });

  test.each([
    { ARGOCD_APP_NAMESPACE: 'other' },
    { ARGOCD_APP_SOURCE_PATH: 'other' },
    { ARGOCD_APP_SOURCE_REPO_URL: 'https://git.example.com/other.git' },
    { ARGOCD_APP_PROJECT_NAME: 'team' },
    { ARGOCD_APP_REVISION: 'streamed' },
  ])('with %o the Application is only a namesake, and lends no project', async (env) => {
    await given('shop');
    expect(await ask('shop', env)).toMatchObject({
      match: { kind: 'namesake' },
      project: env.ARGOCD_APP_PROJECT_NAME ?? '',
    });
  });

  test('sources in one folder are told apart by their parameters, in a preview too', async () => {
    const sources = [
      source('', { ref: 'values' }),
      source('app', { plugin: { parameters: values('a: 1') } }),
      source('app', { plugin: { parameters: values('a: 2') }, targetRevision: 'next' }),
    ];
    await given('several', { sources });
    const matchOf = async (text: string, revision: string) =>
      (
        await ask('several', {
          ARGOCD_APP_PARAMETERS: JSON.stringify(values(text)),
          ARGOCD_APP_SOURCE_TARGET_REVISION: revision,
        })
      )?.match;
    expect(await matchOf('a: 2', 'next')).toMatchObject({ sourceIndex: 2, isPreview: false });
    expect(await matchOf('a: 1', 'next')).toMatchObject({ sourceIndex: 1, isPreview: true });
    expect(await matchOf('from: an override file', 'main')).toMatchObject({ sourceIndex: 1, isPreview: false });
  });

  test('a rollback is no preview, and a dry run is one', async () => {
    const old = { ARGOCD_APP_SOURCE_PATH: 'old', ARGOCD_APP_SOURCE_TARGET_REVISION: 'v1' };
    const sync = { source: source('old', { targetRevision: 'v1' }) };
    await given('back', {}, { operation: { sync } });
    expect((await ask('back', old))?.match).toMatchObject({ kind: 'matched', isPreview: false });
    await given('back', {}, { operation: { sync: { dryRun: true, revision: 'abc' } } });
    expect((await ask('back'))?.match).toMatchObject({ kind: 'matched', isPreview: true });
  });

  test('the status tells what is deployed, and leaves the fingerprint as it is', async () => {
    const secret = (name: string, fields: object) => ({ kind: 'Secret', namespace: 'retail', name, ...fields });
    const deployed = async (status: object) => {
      await given('running', {}, { status });
      const facts = await ask('running');
      expect(facts?.fingerprint).toBe(before?.fingerprint);
      const resources = facts?.match.kind === 'matched' ? facts.match.application.deployed : [];
      return Object.fromEntries(resources.map(({ name, isCertain }) => [name, isCertain]));
    };
    await given('running');
    const before = await ask('running');
    const resources = [secret('same', { status: 'Synced' }), secret('differs', { status: 'OutOfSync' })];
    const missing = secret('missing', { status: 'OutOfSync', health: { status: 'Missing' } });
    const operationState = { syncResult: { resources: [secret('hook', { status: 'Synced' })] } };

    expect(await deployed({ resources: [...resources, missing] })).toEqual({ same: true, differs: true });
    const newer = { resources, resourceHealthSource: 'appTree' };
    expect(await deployed(newer)).toEqual({ same: true });
    expect(await deployed({ ...newer, operationState })).toEqual({ same: true, differs: false, hook: true });
  });

  test('a write whose answer is lost takes effect once, and the render serves what was stored', async () => {
    const [cert, key] = [cluster.caFile, cluster.caFile.replace(/crt$/, 'key')].map((file) => readFileSync(file));
    const lost: number[] = [];
    const proxy = createServer({ cert, key }, (incoming, response) => {
      const { method, headers, url } = incoming;
      const outgoing = forward(cluster.url + url, { method, headers, ca: cert }, (answer) => {
        if (answer.statusCode !== 201) return void answer.pipe(response.writeHead(Number(answer.statusCode)));
        lost.push(answer.statusCode);
        answer.resume();
        incoming.socket.destroy();
      });
      incoming.pipe(outgoing);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    await given('lossy', { source: source('.') });
    const chart = folderWith(chartWith(configMap('{ token: "{{ randAlphaNum 24 }}" }')));
    const own = () => ({ PATH: pathWith('helm3'), ARGOCD_APP_SOURCE_PATH: '.', UNFLAP_STATE_DIR: folderWith() });
    const generate = (env = {}) =>
      outputOf(unflap(['generate'], { cwd: chart, env: request('lossy', { ...own(), ...env }) }));

    const first = await generate({ KUBERNETES_SERVICE_PORT: String((proxy.address() as AddressInfo).port) });
    expect(lost).not.toEqual([]);
    expect(await generate()).toBe(first);
  });

  const cwd = folderWith({ 'widget.yaml': widget('{ports: [{}]}') });
  const modeFor = async (name: string, env = {}) =>
    jsonLines(await outputOf(unflap(['generate'], { cwd, env: request(name, env) })))[0].spec.ports[0].mode;
  const deployingTo = (name: string, destination: object) =>
    given(name, { destination: { namespace: 'retail', ...destination } });

  test("another destination gets what is published for it, and never the sidecar's own CRDs", async () => {
    const publish = (crds: string) =>
      outputOf(
        unflap(['schemas', '--publish', '--destination', 'https://far.example.com/'], {
          input: crds,
          env: { KUBECONFIG: cluster.kubeconfig },
        }),
      );
    await Promise.all([given('near'), deployingTo('far', { server: 'https://far.example.com' })]);
    expect([await modeFor('near'), await modeFor('far')]).toEqual(['own', undefined]);
    expect(await modeFor('near', { UNFLAP_CLUSTER_CRDS: 'false' })).toBeUndefined();
    expect(await modeFor('far', { UNFLAP_OWN_CLUSTER: 'hub, https://far.example.com' })).toBe('own');

    expect(await publish(widgetCrd('first'))).toContain('1 API group changed');
    expect(await publish(widgetCrd('first'))).toContain('0 API groups changed');
    expect(await modeFor('far')).toBe('first');
    await publish(widgetCrd('second'));
    expect([await modeFor('near'), await modeFor('far')]).toEqual(['own', 'second']);

    expect(await modeFor('unsaved', { KUBE_API_VERSIONS: 'v1,example.com/v1' })).toBe('second');
    expect(await modeFor('unsaved', { KUBE_API_VERSIONS: 'v1,example.com/v1,argoproj.io/v1alpha1' })).toBe('own');
    expect(await modeFor('unsaved', { KUBE_API_VERSIONS: 'v1' })).toBeUndefined();

    await publish(widgetCrd('third').replaceAll('example.com', 'example.org'));
    expect(await modeFor('far')).toBeUndefined();
  });

  test("the CronJob's command publishes each context, with only its own permissions", async () => {
    const manifests = readFileSync(join(projectRoot, 'deploy/publish-schemas/cron-job.yaml'), 'utf8');
    const [, ...args] =
      parseAllDocuments(manifests).at(-1)?.toJS().spec.jobTemplate.spec.template.spec.containers[0].command ?? [];
    const env = {
      ...(await serviceAccountEnv(cluster, 'unflap-schemas', 'publish-schemas')),
      KUBECONFIG: cluster.kubeconfig,
    };
    await Promise.all([deployingTo('by-name', { name: 'test' }), deployingTo('by-url', { server: cluster.url })]);
    expect(await modeFor('by-name')).toBeUndefined();
    await outputOf(unflap(args, { env }));
    expect([await modeFor('by-name'), await modeFor('by-url')]).toEqual(['own', 'own']);
  });
});
