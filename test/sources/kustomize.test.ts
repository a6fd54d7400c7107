import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { describeWith, pathWith, toolPath } from '../support/needs.ts';
import { folderWith, outputOf, run } from '../support/run.ts';
import { serveCharts } from './chart-server.ts';
import {
  blockParameter,
  configMap,
  echoChart,
  namesOf,
  objectsOf,
  printedBy,
  serve,
  snapshotOf,
  under,
  unpack,
  useRemotes,
} from './support.ts';

const component = (name: string) =>
  under(`components/${name}`, {
    'kustomization.yaml': 'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [map.yaml]\n',
    'map.yaml': configMap(name),
  });

const files = {
  'app/kustomization.yaml': `# The overlay
resources: [../base]
commonAnnotations: {owner: git}
commonLabels: {tier: git}
configMapGenerator: [{name: settings, files: [settings.ini]}]
patches:
  - {target: {kind: Deployment}, patch: '- {op: add, path: /spec/paused, value: true}'}
`,
  'app/settings.ini': 'a = 1\n',
  'app/replicas.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 7}\n',
  'base/kustomization.yaml': 'resources: [web.yaml]\n',
  'base/web.yaml': `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "nginx:1"}]}
`,
  ...component('one'),
  ...component('two'),
};

/** An Application's `kustomize` block, and the `kustomize edit` commands that Argo CD runs for it. */
const options: Record<string, [object, ...string[]]> = {
  'no options': [{}],
  namePrefix: [{ namePrefix: 'dev-' }, 'set nameprefix -- dev-'],
  nameSuffix: [{ nameSuffix: '-dev' }, 'set namesuffix -- -dev'],
  images: [{ images: ['nginx=mirror/nginx:$ARGOCD_APP_REVISION_SHORT'] }, 'set image nginx=mirror/nginx:0123456'],
  replicas: [{ replicas: [{ name: 'web', count: '0' }] }, 'set replicas web=0'],
  commonLabels: [{ commonLabels: { of: '$ARGOCD_APP_NAME' } }, 'add label of:shop'],
  forceCommonLabels: [{ commonLabels: { tier: 'own' }, forceCommonLabels: true }, 'add label --force tier:own'],
  labelWithoutSelector: [{ commonLabels: { a: 'b' }, labelWithoutSelector: true }, 'add label --without-selector a:b'],
  labelIncludeTemplates: [
    { commonLabels: { a: 'b' }, labelWithoutSelector: true, labelIncludeTemplates: true },
    'add label --without-selector --include-templates a:b',
  ],
  commonAnnotations: [{ commonAnnotations: { of: 'x:$ARGOCD_APP_NAME' } }, 'add annotation of:x:$ARGOCD_APP_NAME'],
  commonAnnotationsEnvsubst: [
    { commonAnnotations: { of: '$ARGOCD_APP_NAME' }, commonAnnotationsEnvsubst: true },
    'add annotation of:shop',
  ],
  forceCommonAnnotations: [
    { commonAnnotations: { owner: 'own' }, forceCommonAnnotations: true },
    'add annotation --force owner:own',
  ],
  namespace: [{ namespace: 'own' }, 'set namespace -- own'],
  patches: [
    {
      patches: [
        { path: 'replicas.yaml' },
        { patch: '[{"op":"remove","path":"/spec/paused"}]', target: { kind: 'Deployment' } },
      ],
    },
    'add patch --path replicas.yaml',
    'add patch --kind Deployment --patch [{"op":"remove","path":"/spec/paused"}]',
  ],
  components: [{ components: ['../components/two'] }, 'add component ../components/two'],
  'components as a glob': [{ components: ['../components/*'] }, 'add component ../components/*'],
  ignoreMissingComponents: [
    { components: ['../components/gone', '../components/one'], ignoreMissingComponents: true },
    'add component ../components/one',
  ],
};

const kustomization = (content: object, more = {}) => ({
  files: { 'app/kustomization.yaml': JSON.stringify(content), ...more },
});

describeWith(['kustomize', 'helm3'], 'a kustomization', () => {
  beforeEach(() => {
    vi.stubEnv('PATH', pathWith('kustomize', 'helm3'));
    vi.stubEnv('UNFLAP_CACHE_DIR', folderWith());
  });

  test.each(Object.entries(options))('%s gives what the native commands give', async (_, [block, ...edits]) => {
    const request = unpack({ files, parameters: [blockParameter('kustomize', block)] });
    const before = snapshotOf(request.root);
    const ours = await objectsOf(request);
    expect(snapshotOf(request.root)).toEqual(before);

    for (const edit of edits) await outputOf(run(toolPath('kustomize'), ['edit', ...edit.split(' ')], request));
    expect(ours).toEqual(await printedBy(toolPath('kustomize'), ['build'], request.cwd));
  });

  test('kustomize-images wins over the block', async () => {
    const parameters = [
      { name: 'kustomize-images', array: ['nginx:3'] },
      blockParameter('kustomize', { images: ['nginx:2'] }),
    ];
    expect(JSON.stringify(await objectsOf({ files, parameters }))).toContain('"image":"nginx:3"');
  });

  test('version names the program', async () => {
    const request = { files, parameters: [blockParameter('kustomize', { version: 'v9.9.9' })] };
    await expect(objectsOf(request)).rejects.toThrow('needs kustomize-v9.9.9, which is not on PATH');
    const bin = folderWith();
    symlinkSync(toolPath('kustomize'), join(bin, 'kustomize-v9.9.9'));
    vi.stubEnv('PATH', bin);
    expect(await objectsOf(request)).toEqual(await printedBy(toolPath('kustomize'), ['build'], unpack({ files }).cwd));
  });

  test("a failure carries Kustomize's message, without the path of our copy", async () => {
    const request = unpack({ files, parameters: [blockParameter('kustomize', { components: ['gone'] })] });
    await expect(objectsOf(request)).rejects.toThrow(
      new RegExp(`^kustomize failed.* ${request.cwd}/gone: no such file`, 's'),
    );
  });

  test('edits do not reach a file through a link', async () => {
    const request = unpack({
      files: { 'app/real.yaml': 'resources: [map.yaml]', 'app/map.yaml': configMap('map') },
      parameters: [blockParameter('kustomize', { namePrefix: 'a-' })],
    });
    symlinkSync(join(request.cwd, 'real.yaml'), join(request.cwd, 'kustomization.yaml'));
    expect(await objectsOf(request)).toMatchObject([{ metadata: { name: 'a-map' } }]);
    expect(readFileSync(join(request.cwd, 'real.yaml'), 'utf8')).toBe('resources: [map.yaml]');
  });

  test("the administrator's build options apply", async () => {
    const request = {
      ...kustomization({ resources: ['../shared/map.yaml'] }, { 'shared/map.yaml': configMap('map') }),
      parameters: [blockParameter('kustomize', { namePrefix: 'a-' })],
    };
    await expect(objectsOf(request)).rejects.toThrow('is not in or below');
    vi.stubEnv('UNFLAP_KUSTOMIZE_BUILD_OPTIONS', '--load-restrictor LoadRestrictionsNone');
    expect(await namesOf(request)).toEqual(['a-map']);
  });

  test('kubeVersion and apiVersions reach the charts, pulled and local, as they do natively', async () => {
    const probe = configMap('"{{ .Chart.Name }}-probe"', {
      seen: '{{ .Capabilities.KubeVersion.Version }} {{ .Capabilities.APIVersions.Has `own.io/v1` }}',
    });
    const { http } = await serveCharts([
      { ...echoChart('cache'), 'values.yaml': 'a: 1', 'templates/probe.yaml': probe },
    ]);
    const helmCharts = [
      { name: 'cache', repo: http, version: '1.0.0', releaseName: 'cache', valuesInline: { b: 2 } },
      { name: 'local', releaseName: 'local' },
    ];
    const request = unpack({
      files: {
        'app/kustomization.yaml': 'resources: [../base]',
        'base/kustomization.yaml': JSON.stringify({ helmCharts }),
        ...under('base/charts/local', { ...echoChart('local'), 'values.yaml': '' }),
      },
      parameters: [blockParameter('kustomize', { kubeVersion: '1.30.2', apiVersions: ['own.io/v1'] })],
    });
    vi.stubEnv('UNFLAP_KUSTOMIZE_BUILD_OPTIONS', '--enable-helm');
    const before = snapshotOf(request.root);
    const ours = await objectsOf(request);
    expect(snapshotOf(request.root)).toEqual(before);

    const args = ['build', '--enable-helm', '--helm-kube-version', '1.30.2', '--helm-api-versions', 'own.io/v1'];
    expect(ours).toEqual(await printedBy(toolPath('kustomize'), args, request.cwd));
    expect(JSON.stringify(ours)).toContain('v1.30.2 true');
  });

  test('a remote file needs to be on the allow-list, if there is one', async () => {
    const { url, requests } = await serve((_, response) => response.end(configMap('remote')));
    const request = kustomization({ resources: [`${url}/team-a/map.yaml`] });
    useRemotes({ allow: [{ url: `${url}/team` }] });
    await expect(objectsOf(request)).rejects.toThrow(`${url}/team-a/map.yaml is not on the allow-list`);
    expect(requests).toEqual([]);
    useRemotes({ allow: [{ url: `${url}/team-a` }] });
    expect(await namesOf(request)).toEqual(['remote']);
  });

  test('a private base is cloned with the credentials that Argo CD provides, and cannot name a local one', async () => {
    const local = folderWith({ 'kustomization.yaml': 'resources: [map.yaml]', 'map.yaml': configMap('local') });
    const remote = folderWith({
      'good/kustomization.yaml': 'resources: [map.yaml]',
      'good/map.yaml': configMap('private'),
      'bad/kustomization.yaml': `resources: ["file://${local}"]`,
    });
    for (const cwd of [local, remote]) {
      for (const command of ['init -q', 'add .', '-c user.name=a -c user.email=a@example.com commit -qm a']) {
        execFileSync('git', command.split(' '), { cwd });
      }
    }
    const { url } = await serve(async (request, response) => {
      if (request.headers.authorization !== `Basic ${btoa('hush:hush')}`) {
        return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
      }
      const isAdvert = request.method === 'GET';
      const args = ['upload-pack', '--stateless-rpc', ...(isAdvert ? ['--advertise-refs'] : []), remote];
      const answer = execFileSync('git', args, { input: Buffer.concat(await request.toArray()) });
      response.setHeader('content-type', `application/x-git-upload-pack-${isAdvert ? 'advertisement' : 'result'}`);
      response.end(Buffer.concat([Buffer.from(isAdvert ? '001e# service=git-upload-pack\n0000' : ''), answer]));
    });
    const using = (folder: string) => namesOf(kustomization({ resources: [`${url}/team/bases.git//${folder}`] }));

    vi.stubEnv('HOME', folderWith());
    vi.stubEnv('GIT_ASKPASS', undefined);
    await expect(using('good')).rejects.toThrow('could not read Username');
    const askPass = join(folderWith(), 'ask');
    appendFileSync(askPass, '#!/bin/sh\necho "$ARGOCD_GIT_ASKPASS_NONCE"\n', { mode: 0o755 });
    vi.stubEnv('GIT_ASKPASS', askPass);
    vi.stubEnv('ARGOCD_GIT_ASKPASS_NONCE', 'hush');
    expect(await using('good')).toEqual(['private']);
    await expect(using('bad')).rejects.toThrow("transport 'file' not allowed");
  });
});
