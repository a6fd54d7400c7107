import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { serviceAccountEnv } from '../kubernetes/account.ts';
import { type Cluster, clusterTools, startCluster } from '../support/cluster.ts';
import { describeWith } from '../support/needs.ts';
import { folderWith, jsonLines, outputOf, unflap } from '../support/run.ts';
import { widget, widgetCrd } from './support.ts';

describeWith(clusterTools('1.34'), 'the cluster’s CRDs', () => {
  let cluster: Cluster;
  let reader: Record<string, string>;
  const cache = folderWith();
  const input = widget('{ports: [{}]}');

  const kubectl = (command: string, text?: string) => outputOf(cluster.kubectl(command.split(' '), text));
  const render = (env = {}, args: string[] = []) =>
    unflap(['render', '-', '-o', 'json', ...args], {
      input,
      env: { ...reader, UNFLAP_CLUSTER_CRDS: 'true', UNFLAP_CACHE_DIR: cache, ...env },
    });
  const mode = async (env?: object, args?: string[]) =>
    jsonLines(await outputOf(render(env, args)))[0].spec.ports[0].mode;
  const letAMinutePass = () => utimesSync(join(cache, 'cluster/crds.json'), new Date(0), new Date(0));

  beforeAll(async () => {
    cluster = await startCluster('1.34');
    reader = await serviceAccountEnv(cluster, 'argocd', 'reader');
    await kubectl('create clusterrole crds --verb=get,list --resource=customresourcedefinitions.apiextensions.k8s.io');
    await kubectl('create clusterrolebinding crds --clusterrole=crds --serviceaccount=argocd:reader');
    await kubectl('apply -f -', widgetCrd('first'));
  });
  afterAll(() => cluster?.stop());

  it('are read behind the setting, with only get and list', async () => {
    expect(await mode({ UNFLAP_CLUSTER_CRDS: undefined })).toBeUndefined();
    expect(await mode()).toBe('first');
    expect((await render({ UNFLAP_CLUSTER_CRDS: 'yes' })).stderr).toContain('must be "true" or "false"');
  });

  it('follow an upgrade once the list is a minute old', async () => {
    await kubectl('apply -f -', widgetCrd('second'));
    expect(await mode()).toBe('first');
    letAMinutePass();
    expect(await mode()).toBe('second');
  });

  it('go through unflap schemas as kubectl prints them', async () => {
    const compact = await outputOf(unflap(['schemas'], { input: await kubectl('get crd -o json') }));
    const folder = folderWith({ 'crds.json': compact });
    expect(await mode({ UNFLAP_CLUSTER_CRDS: 'false' }, ['--crds', folder])).toBe('second');
  });

  it('need no cache', async () => {
    expect(await mode({ UNFLAP_CACHE_DIR: join(folderWith({ file: '' }), 'file') })).toBe('second');
  });

  it('fail the render when the cluster refuses or is away, and never give other bytes', async () => {
    const failure = (cause: RegExp) => ({ status: 2, stdout: '', stderr: expect.stringMatching(cause) });
    const stranger = { ...(await serviceAccountEnv(cluster, 'argocd', 'stranger')), UNFLAP_CACHE_DIR: folderWith() };
    expect(await render(stranger)).toMatchObject(failure(/permission to get and list customresourcedefinitions/));
    await cluster.stopApiServer();
    expect(await mode()).toBe('second');
    letAMinutePass();
    expect(await render({ UNFLAP_TIMEOUT: '1' })).toMatchObject(failure(/cannot reach/));
  });
});
