import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { serveCharts } from '../sources/chart-server.ts';
import { chartYaml, configMap, serve } from '../sources/support.ts';
import type { Files } from '../support/files.ts';
import { application, type Definition, kubectlApply, onPlugin } from './fixture/application.ts';
import type { ArgoCd } from './fixture/argo-cd.ts';
import { asYaml, compareAll, compareWithNative, type Rendering, renderAll } from './fixture/migration.ts';
import { givenRepository, type Repository } from './fixture/repository.ts';
import { describeInArgoCd, describeInOwnArgoCd } from './fixture/suites.ts';

// The corners in which a plugin is most easily unlike a native source. Each states what Argo CD itself renders.

const under = <Content>(folder: string, files: Record<string, Content>) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

/** Names its one object after the value `from`. */
const chart = {
  'Chart.yaml': chartYaml('shop'),
  'values.yaml': 'from: default',
  'templates/from.yaml': configMap('{{ .Values.from | default "deleted" | toString | quote }}'),
};
const plain = (...names: string[]) => Object.fromEntries(names.map((name) => [`${name}.yaml`, configMap(name)]));
const namesIn = (rendering?: Rendering) => rendering?.objects?.map(({ metadata }) => metadata.name) ?? 'an error';

/** A source, and the names of the objects that it renders natively. */
type Row = [source: Definition['source'], native: string[] | 'an error'];

async function expectSame(argo: ArgoCd, files: Files, rowsOf: (repository: Repository) => Record<string, Row>) {
  const repository = await givenRepository(argo, files);
  const rows = Object.entries(rowsOf(repository));
  const definitions = rows.map(([name, [source]]) => ({ name, source }));
  const comparisons = await compareAll(argo, repository, definitions);
  for (const [index, [name, [, expected]]] of rows.entries()) {
    const { native, plugin, refusal } = comparisons[index] ?? {};
    expect(refusal).toBeUndefined();
    expect.soft(namesIn(native), `${name} natively: ${native?.error}`).toEqual(expected);
    expect.soft(plugin?.objects, `${name} on the plugin: ${plugin?.error}`).toEqual(native?.objects);
  }
  return comparisons;
}

function expectSameAsRelease(argo: ArgoCd) {
  const isOld = argo.version === '2.12';
  const files = {
    ...under('chart', { ...chart, 'a.yaml': 'from: a', 'b.yaml': 'from: b' }),
    ...under('marked', { ...plain('kept'), 'marked.yaml': `# +argocd:skip-file-rendering\n${configMap('marked')}` }),
  };
  return expectSame(argo, files, ({ source }) => {
    const helm = (options: object) => source('chart', { helm: options });
    const from = (value: string) => helm({ parameters: [{ name: 'from', value }] });
    return {
      'file-twice': [helm({ valueFiles: ['a.yaml', 'b.yaml', 'a.yaml'] }), [isOld ? 'a' : 'b']],
      'file-glob': [helm({ valueFiles: ['[ab].yaml'], ignoreMissingValueFiles: true }), [isOld ? 'default' : 'b']],
      'skip-marker': [source('marked'), isOld ? ['kept', 'marked'] : ['kept']],
      'two-commas': [from('a,,b=c'), [isOld ? 'a,' : 'a,,b=c']],
      'project-name': [from('in$ARGOCD_APP_PROJECT_NAME'), [isOld ? 'in' : 'indefault']],
    };
  });
}

describeInArgoCd('the plugin and a native source', (argo) => {
  test('follow the release of Argo CD', () => expectSameAsRelease(argo()));

  test('resolve paths from a link, and not from its target', async () => {
    const files = {
      ...under('charts/shop', chart),
      'charts/values.yaml': 'from: beside-the-target',
      'envs/values.yaml': 'from: beside-the-link',
      'envs/shop': { link: '../charts/shop' },
      'envs/all': { link: '../charts' },
      ...under('charts/plain', plain('below-a-link')),
    };
    await expectSame(argo(), files, ({ source }) => {
      const linked = (file: string) =>
        source('envs/shop', { helm: { valueFiles: [file], ignoreMissingValueFiles: true } });
      return {
        'link-parent': [linked('../values.yaml'), ['beside-the-link']],
        'link-glob': [linked('../val*.yaml'), ['beside-the-link']],
        'link-above': [source('envs/all/plain'), ['below-a-link']],
      };
    });
  });

  test('find no files in a linked folder, so migrate refuses it and the plugin prunes only if told to', async () => {
    const files = {
      ...under('plain', plain('a')),
      ...under('chart', chart),
      'to-plain': { link: 'plain' },
      'to-chart': { link: 'chart' },
    };
    const repository = await givenRepository(argo(), files);
    const definitions = ['to-plain', 'to-chart'].map((name) => ({ name, source: repository.source(name) }));
    for (const [index, { native, refusal }] of (await compareAll(argo(), repository, definitions)).entries()) {
      expect(native).toEqual({ objects: [] });
      expect(refusal).toContain(`"${definitions[index]?.name}" is a symbolic link`);
    }

    const allowsEmpty = { plugin: { name: 'unflap', parameters: [{ name: 'allow-empty', string: 'true' }] } };
    expect(
      await renderAll(argo(), [
        { name: 'to-plain', source: repository.source('to-plain', onPlugin) },
        { name: 'to-chart', source: repository.source('to-chart', allowsEmpty) },
      ]),
    ).toEqual([{ error: expect.stringContaining('is a symbolic link') }, { objects: [] }]);
  });

  test('read the classes in a pattern alike, and migrate refuses one that matches nothing natively', async () => {
    const files = plain('a', 'b', 'x');
    await expectSame(argo(), files, ({ source }) => ({
      'class-caret': [source('.', { directory: { include: '[^a]*' } }), ['a']],
      'class-list': [source('.', { directory: { exclude: '[xa-c]*' } }), ['b']],
    }));

    const { native, refusal } = await compareWithNative(argo(), {
      name: 'class-ranges',
      files,
      source: ({ source }) => source('.', { directory: { exclude: '[a-b0-9]*' } }),
    });
    expect(namesIn(native)).toEqual(['a', 'b', 'x']);
    expect(refusal).toContain('exclude: not a valid glob pattern');
  });

  test('take a schema that refers to itself, a ref that names no source, and a path beside a chart', async () => {
    const $id = 'https://schemas.invalid/shop/values.json';
    const schema = {
      $id,
      $defs: { text: { type: 'string' }, name: { $id: 'name.json', minLength: 1 } },
      properties: { from: { allOf: [{ $ref: `${$id}#/$defs/text` }, { $ref: 'name.json' }] } },
    };
    const { http } = await serveCharts([{ ...chart, 'large.yaml': 'from: large' }]);
    const pulled = { repoURL: http, chart: 'shop', targetRevision: '1.0.0', path: 'charts/shop' };
    const files = {
      ...under('chart', { ...chart, 'values.schema.json': JSON.stringify(schema) }),
      'prod.yaml': 'from: prod',
    };
    await expectSame(argo(), files, ({ source }) => ({
      'own-id': [source('chart'), ['default']],
      'stray-ref': [source('chart', { helm: { valueFiles: ['$values/prod.yaml'] } }), ['prod']],
      'stray-path': [{ ...pulled, helm: { valueFiles: ['/large.yaml'] } }, ['large']],
    }));
  });

  test('are both reconciled, whatever the name of the ref that lends the values', async () => {
    const { http } = await serveCharts([chart]);
    const { url, folder } = await givenRepository(argo(), { 'prod.yaml': 'from: prod' });
    const source = [
      { repoURL: http, chart: 'shop', targetRevision: '1.0.0', helm: { valueFiles: ['$fleet/prod.yaml'] } },
      { repoURL: url, targetRevision: 'main', ref: 'fleet' },
    ];
    const native = asYaml([{ name: 'other-ref', source }]);
    const migrated = (await argo().unflap(['migrate', '--no-render', '--repo', folder, '-'], native)).stdout;

    const app = application(argo(), 'other-ref');
    for (const [yaml, type] of [
      [native, 'Helm'],
      [migrated, 'Plugin'],
    ] as const) {
      await kubectlApply(argo(), yaml);
      const { status } = await app.until(
        `to be compared as ${type}`,
        ({ status }) => status?.sourceTypes?.[0] === type,
      );
      expect(status.resources).toMatchObject([{ name: 'prod' }]);
    }
  });

  test('would differ on a null in valuesObject, so migrate refuses it, and its remedy holds', async () => {
    const { native, refusal } = await compareWithNative(argo(), {
      name: 'null-object',
      files: chart,
      source: ({ source }) => source('.', { helm: { valuesObject: { from: null, other: 1 } } }),
    });
    expect(namesIn(native)).toEqual(['default']);
    expect(refusal).toContain('helm.valuesObject.from is null');

    await expectSame(argo(), chart, ({ source }) => ({
      'null-text': [source('.', { helm: { values: 'from: null' } }), ['deleted']],
    }));
  });

  test("give the same YAML from Jsonnet, or the plugin refuses a jsonnet that is not Argo CD's", async () => {
    const data = `{ a: std.manifestYamlDoc(std.parseYaml('a: yes\\nb: 0644\\nc: 1.10')) }`;
    const { native, plugin } = await compareWithNative(argo(), {
      name: 'jsonnet-yaml',
      files: { 'a.jsonnet': `{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, data: ${data} }` },
      source: ({ source }) => source('.'),
    });
    const isGoJsonnet = spawnSync('jsonnet', ['--version'], { encoding: 'utf8' }).stdout?.includes('Go implementation');
    expect(namesIn(native)).toEqual(['a']);
    expect(plugin).toEqual(isGoJsonnet ? native : { error: expect.stringMatching(/go-jsonnet|needs jsonnet/) });
  });
});

// Starting an Argo CD takes seconds, so the administrator's settings are shared out over two.

const EXEC = '--enable-alpha-plugins --enable-exec';

describeInOwnArgoCd(
  'the plugin and a native source, with exec plugins and without Helm and Jsonnet',
  {
    config: { 'kustomize.buildOptions': EXEC, 'helm.enable': 'false', 'jsonnet.enable': 'false' },
    sidecarEnv: { UNFLAP_KUSTOMIZE_BUILD_OPTIONS: EXEC, UNFLAP_HELM_ENABLE: 'false', UNFLAP_JSONNET_ENABLE: 'false' },
  },
  (argo) => {
    test('run the one and not the others', async () => {
      const annotations = { 'config.kubernetes.io/function': 'exec: { path: ./generate.sh }' };
      const files = {
        ...under('exec', {
          'kustomization.yaml': 'generators: [generator.yaml]',
          'generator.yaml': JSON.stringify({
            apiVersion: 'example.com/v1',
            kind: 'Script',
            metadata: { name: 'a', annotations },
          }),
          'generate.sh': { executable: `#!/bin/sh\ncat >/dev/null\necho '${configMap('generated')}'\n` },
        }),
        ...under('chart', { ...chart, ...plain('beside') }),
        ...under('jsonnet', { 'a.jsonnet': "error 'evaluated'", ...plain('beside') }),
      };
      await expectSame(argo(), files, ({ source }) => ({
        exec: [source('exec'), ['generated']],
        'exec-edited': [source('exec', { kustomize: { namePrefix: 'a-' } }), ['a-generated']],
        'helm-found': [source('chart'), ['beside']],
        'helm-named': [source('chart', { helm: { releaseName: 'a' } }), ['beside']],
        jsonnet: [source('jsonnet'), ['beside']],
      }));
    });
  },
);

describeInOwnArgoCd(
  'the plugin and a native source in Argo CD 2.12, without Kustomize and plain HTTP',
  {
    version: '2.12',
    config: { 'kustomize.enable': 'false', 'helm.valuesFileSchemes': 'https' },
    sidecarEnv: { UNFLAP_KUSTOMIZE_ENABLE: 'false', UNFLAP_HELM_VALUES_FILE_SCHEMES: 'https' },
  },
  (argo) => {
    test('follow the release of Argo CD', () => expectSameAsRelease(argo()));

    test('obey the switches', async () => {
      const { url, requests } = await serve((_, response) => response.end('from: remote'));
      const kustomization = { 'kustomization.yaml': 'namePrefix: a-\nresources: [b.yaml]', ...plain('b') };
      const files = {
        ...under('chart', chart),
        ...under('overlay', kustomization),
        ...under('both', { ...chart, ...kustomization }),
      };
      const [remote] = await expectSame(argo(), files, ({ source }) => ({
        scheme: [source('chart', { helm: { valueFiles: [`${url}/values.yaml`] } }), 'an error'],
        overlay: [source('overlay'), ['b']],
        'overlay-and-chart': [source('both'), ['default']],
      }));
      expect(remote?.plugin?.error).toContain('the URL scheme "http" is not allowed');
      expect(requests).toEqual([]);
    });
  },
);
