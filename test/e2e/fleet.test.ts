import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from '../support/files.ts';
import { waitFor } from '../support/wait.ts';
import { application, type Json, kubectlApply } from './fixture/application.ts';
import { createProject } from './fixture/install.ts';
import { asYaml } from './fixture/migration.ts';
import { givenRepository } from './fixture/repository.ts';
import { describeInArgoCd } from './fixture/suites.ts';

const PROJECT = 'fleet';
const HOLD = '/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies/unflap-hold';
const example = (path: string) => readFileSync(join(projectRoot, 'examples', path), 'utf8');

const deployment = `
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata:
      labels: { app: web }
      annotations:
        checksum/secret: {{ include (print .Template.BasePath "/secret.yaml") . | sha256sum }}
    spec:
      containers: [{ name: web, image: web, resources: null }]
`;
const chart = {
  'shop/Chart.yaml': example('password/Chart.yaml'),
  'shop/templates/secret.yaml': example('password/templates/secret.yaml'),
  'shop/templates/deployment.yaml': deployment,
  'settings/map.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: settings }\ndata: { size: small }\n',
  'parent/Chart.yaml': 'apiVersion: v2\nname: parent\nversion: 1.0.0\n',
};

describeInArgoCd('a fleet under an app-of-apps with automated sync', (argo) => {
  test('is scanned, adopted and moved by one commit, and no value changes', async () => {
    const { cluster } = argo();
    const repository = await givenRepository(argo(), chart);
    const app = (name: string) => application(argo(), `fleet-${name}`);
    const define = (name: string, path: string, fields = {}, spec = {}) => {
      const syncPolicy = { automated: { prune: true }, syncOptions: ['CreateNamespace=true'] };
      const source = repository.source(path, fields);
      return asYaml([{ name: `fleet-${name}`, source, spec: { project: PROJECT, syncPolicy, ...spec } }]);
    };
    const helm = { helm: { releaseName: 'shop' } };
    await repository.commit({
      'apps/shop.yaml': define('shop', 'shop', helm),
      'apps/unheld.yaml': define('unheld', 'shop', helm),
      'apps/settings.yaml': define('settings', 'settings'),
      'apps/parent.yaml': define('parent', 'parent'),
      'parent/templates/child.yaml': define('child', 'shop', { helm: { releaseName: '{{ .Chart.Name }}' } }),
    });
    await createProject(cluster, PROJECT);
    const broken = define('broken', 'shop', { targetRevision: '--upload-pack=x' }, { syncPolicy: {} });
    await kubectlApply(argo(), `${define('root', 'apps')}---\n${broken}`);
    const isSettled = ({ operation, status }: Json) => !operation && status?.sync?.status === 'Synced';
    for (const name of ['root', 'parent', 'shop', 'unheld', 'settings', 'child'])
      await app(name).until('to be synced', isSettled);

    const unflap = async (...args: string[]) => {
      const { stdout, stderr, status } = await argo().unflap(args);
      expect(status, stderr).not.toBe(2);
      return { status, stdout, report: args.includes('json') && JSON.parse(stdout) };
    };
    const byName = ({ report }: Json, field: string) =>
      Object.fromEntries(report.applications.map((each: Json) => [each.name.replace('fleet-', ''), each[field]]));
    const running = async (name: string) => {
      const [secret] = (await cluster.call('GET', `/api/v1/namespaces/fleet-${name}/secrets`)).items;
      const web = await cluster.call('GET', `/apis/apps/v1/namespaces/fleet-${name}/deployments/web`);
      // A value that changed and changed back would leave a new resourceVersion.
      return { secret: secret.data, version: secret.metadata.resourceVersion, pods: web.spec.template };
    };
    const [shop, child, unheld] = await Promise.all(['shop', 'child', 'unheld'].map(running));

    const patch = { data: { size: 'large' } };
    await cluster.call(
      'PATCH',
      '/api/v1/namespaces/fleet-settings/configmaps/settings?fieldManager=kubectl-edit',
      patch,
      'application/merge-patch+json',
    );
    const scanned = await unflap('scan', '--project', PROJECT, '-o', 'json');
    expect(byName(scanned, 'verdict')).toEqual({
      ...{ shop: 'unflap-fixes', child: 'unflap-fixes', unheld: 'unflap-fixes' },
      ...{ broken: 'unreadable', settings: 'drift', root: 'settles', parent: 'settles' },
    });
    expect(scanned.status).toBe(1);
    expect(scanned.stdout).not.toContain(Object.values(shop.secret)[0]);

    const trial = await unflap('adopt', '--project', PROJECT, '--dry-run', '-o', 'json');
    expect(byName(trial, 'changing')).toMatchObject({
      shop: [],
      child: [],
      settings: ['ConfigMap settings data.size'],
    });
    expect((await cluster.request('GET', HOLD)).status).toBe(404);

    const adopted = await unflap('adopt', '--project', PROJECT, '-o', 'json');
    expect(byName(adopted, 'lastApplied').shop).toEqual(['Deployment web']);
    expect(byName(adopted, 'heldUntil')).toEqual({
      ...Object.fromEntries(['shop', 'child', 'unheld'].map((name) => [name, expect.any(String)])),
    });
    expect(byName(adopted, 'failure')).toEqual({ broken: expect.stringContaining('has no branch or tag') });
    await unflap('adopt', 'fleet-unheld', '--hold', '0');
    expect(byName(await unflap('adopt', 'fleet-shop', '-o', 'json'), 'lastApplied')).toEqual({ shop: [] });

    await unflap('migrate', '--write', '--no-render', join(repository.folder, 'apps'));
    await repository.commit({ 'parent/.unflap.yaml': 'enable: [child-applications]\n' });

    // The children see the commit before their parents do. Without the hold, that replaces the password.
    await Promise.all(['shop', 'child', 'unheld'].map((name) => app(name).refresh()));
    await waitFor(
      'the password without a hold to change',
      async () => (await running('unheld')).version !== unheld.version,
    );
    const isHeld = ({ status }: Json) =>
      status.conditions?.some(({ message }: Json) => message.includes('unflap adopt holds'));
    for (const name of ['shop', 'child']) await app(name).until('to be held', isHeld);

    await app('root').refresh();
    for (const name of ['shop', 'child']) {
      await app(name).until(
        'to settle on the plugin',
        (each) => isSettled(each) && each.status.sourceType === 'Plugin',
      );
    }
    expect(await Promise.all(['shop', 'child'].map(running))).toEqual([shop, child]);

    // On the plugin, automated sync works again.
    await repository.commit({ 'shop/templates/map.yaml': chart['settings/map.yaml'] });
    await app('shop').refresh();
    await app('shop').until('to sync the new object', (each) => isSettled(each) && each.status.resources.length === 3);
    const { secret, pods } = shop;
    expect(await running('shop')).toMatchObject({ secret, pods });
    expect(await unflap('scan', 'fleet-shop', 'fleet-parent')).toMatchObject({ status: 0 });

    // With every hold ended, nothing is left in the cluster.
    await unflap('adopt', 'fleet-shop', 'fleet-child');
    for (const path of [HOLD, HOLD.replace('policies', 'policybindings')])
      expect((await cluster.request('GET', path)).status).toBe(404);

    // A lost record comes back from the live objects.
    await cluster.call('DELETE', '/apis/argoproj.io/v1alpha1/namespaces/argocd/applications/fleet-shop');
    expect((await unflap('state', 'prune', 'fleet-child', '--yes')).stdout).toContain('Every record has');
    expect((await unflap('state', 'prune', 'fleet-shop', '--yes')).stdout).toContain('Removed 1 record');
    await kubectlApply(argo(), readFileSync(join(repository.folder, 'apps/shop.yaml'), 'utf8'));
    const asksForAdopt = ({ status }: Json) =>
      JSON.stringify(status?.conditions ?? '').includes('unflap adopt fleet-shop');
    await app('shop').refresh('hard');
    await app('shop').until('to miss its record', asksForAdopt);
    await unflap('adopt', 'fleet-shop');
    expect((await app('shop').refresh('hard')).sync.status).toBe('Synced');
    expect(await running('shop')).toMatchObject({ secret, pods });
  });
});
