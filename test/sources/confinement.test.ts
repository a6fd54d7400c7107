import { beforeEach, describe, expect, test, vi } from 'vitest';
import { describeWith, pathWith } from '../support/needs.ts';
import { pack } from './chart-server.ts';
import {
  blockParameter,
  configMap,
  echoChart,
  type Files,
  OTHER_SECRET,
  objectsOf,
  type Request,
  under,
  unpack,
} from './support.ts';

/** From the app's folder, the source of another Application. */
const OTHER = '../../other';

type Way = Request & { buildOptions?: string; message?: string };

const chart = (block: object, files: Files = {}, links = {}): Way => ({
  files: under('app', { ...echoChart('shop'), ...files }),
  links,
  parameters: [blockParameter('helm', block)],
});
const kustomization = (content: object, files: Files = {}, block = {}): Way => ({
  files: under('app', { 'kustomization.yaml': JSON.stringify(content), ...files }),
  parameters: [blockParameter('kustomize', block)],
});
const jsonnet = (code: string, options = {}, files: Files = {}): Way => ({
  files: under('app', { 'main.jsonnet': code, ...files }),
  parameters: [blockParameter('directory', { jsonnet: options })],
});
const anyFile = (way: Way): Way => ({ ...way, buildOptions: '--load-restrictor=LoadRestrictionsNone' });
const withHelm = (way: Way, message?: string): Way => ({ ...way, buildOptions: '--enable-helm', message });
const builtin = (kind: string, fields: object) =>
  JSON.stringify({ apiVersion: 'builtin', kind, metadata: { name: 'a' }, ...fields });
const schema = (reference: string) => ({
  'values.schema.json': JSON.stringify({ properties: { a: { $ref: reference } } }),
});
const SECRET_URL = 'file:///other/secret.json';
/** An `$id` that a release of Helm passes over must not make the file count as part of the schema. */
const withIgnoredId = (fields: object): Way => ({
  ...chart({}, { 'values.schema.json': JSON.stringify({ properties: { a: { $ref: SECRET_URL } }, ...fields }) }),
  message: 'which Helm would read from outside the repository',
});
const draft = (number: number) => ({ $schema: `http://json-schema.org/draft-0${number}/schema#` });
const localChart = under('charts/shop', { ...echoChart('shop'), 'values.yaml': '' });
const SCHEMA_MESSAGE = 'which Helm would read from outside the repository';

const waysOut: Record<string, Way> = {
  'an inline patch that is also a path, without quoting it': {
    ...kustomization({ patchesStrategicMerge: ['password: hunter2/../../../other/values.yaml'] }),
    message: 'inline text, read as a path, in',
  },
  'a value file': chart({ valueFiles: [`${OTHER}/values.yaml`] }),
  'a value file from the root': chart({ valueFiles: ['/../other/values.yaml'] }),
  'a value file that may be missing': chart({ valueFiles: [`${OTHER}/gone.yaml`], ignoreMissingValueFiles: true }),
  'a value file by glob': chart({ valueFiles: ['../../*/values.yaml'] }),
  'a value file by link': chart({ valueFiles: ['../link.yaml'] }, {}, { 'link.yaml': '../other/values.yaml' }),
  'a value file in a linked folder': chart({ valueFiles: ['../link/values.yaml'] }, {}, { link: '../other' }),
  'a glob in a linked folder': chart({ valueFiles: ['../l*/values.yaml'] }, {}, { link: '../other' }),
  'a value file by file URL': {
    ...chart({ valueFiles: ['file:///values.yaml'] }),
    message: 'the URL scheme "file" is not allowed',
  },
  'a file parameter': chart({ fileParameters: [{ name: 'a', path: `${OTHER}/values.yaml` }] }),
  "a file parameter's name": {
    ...chart({ fileParameters: [{ name: `a=${OTHER}/values.yaml,b`, path: 'Chart.yaml' }] }),
    message: 'fileParameters[0].name: a name must not',
  },
  'a link in a chart': chart({}, {}, { 'app/values.yaml': `${OTHER}/values.yaml` }),
  'a link that .helmignore hides': chart({}, { '.helmignore': 'docs/' }, { 'app/docs/a': `../${OTHER}` }),
  'a linked subchart': chart({}, {}, { 'app/charts/other': `../${OTHER}` }),
  'a link behind a link': chart({}, {}, { 'app/files': '../shared', 'shared/a': `${OTHER}/values.yaml` }),
  'a file:// dependency': chart(
    {},
    echoChart('shop', { dependencies: [{ name: 'other', repository: `file://${OTHER}` }] }),
  ),
  'a chart repository by file URL': {
    files: {},
    parameters: [{ name: 'chart', map: { repoURL: 'file:///charts', name: 'a', version: '1.0.0' } }],
    message: 'expected an http, https or oci URL',
  },
  'a schema reference': { ...chart({}, schema('file:///other/secret.json')), message: SCHEMA_MESSAGE },
  'a remote schema, which may refer to a file': {
    ...chart({}, schema('http://127.0.0.1:1/schema.json')),
    message: 'could make Helm read files in the sidecar',
  },
  'a schema reference to an $id in data': withIgnoredId({ default: { $id: SECRET_URL } }),
  'a schema reference to an $id in draft 4': withIgnoredId({ ...draft(4), $id: SECRET_URL }),
  'a schema reference to an $id beside an id': withIgnoredId({ $id: SECRET_URL, id: 'other' }),
  'a schema reference to an $id beside a $ref': withIgnoredId({ ...draft(7), $id: SECRET_URL, $ref: '#/properties/a' }),
  'a schema reference to an $id in $defs of draft 7': withIgnoredId({ ...draft(7), $defs: { a: { $id: SECRET_URL } } }),
  'a relative schema reference': { ...chart({}, schema('other/secret.json')), message: SCHEMA_MESSAGE },
  'a schema reference in a nested archive': {
    ...chart(
      {},
      {
        'charts/a-1.0.0.tgz': pack({
          ...echoChart('a'),
          'charts/b.tgz': pack({ ...echoChart('b'), ...schema('/secret.json') }),
        }),
      },
    ),
    message: SCHEMA_MESSAGE,
  },
  'a release name that reads the environment': {
    ...chart({ releaseName: '{{ env "PATH" }}' }),
    message: 'cannot be a template',
  },

  'a base': kustomization({ resources: [OTHER] }),
  'a base in capitals': kustomization({ REſOURCES: [OTHER] }),
  'a base in base64': kustomization({}, { 'kustomization.yaml': `resources: [!!binary ${btoa(OTHER)}]` }),
  'a base of a base': kustomization({ bases: ['sub'] }, { 'sub/kustomization.yml': `resources: [../${OTHER}]` }),
  'a linked base': { ...kustomization({ resources: ['link'] }), links: { 'app/link': OTHER } },
  'a base by file URL': kustomization({ resources: ['git::FILE:///other'] }),
  'a base that is a URL only at first sight': kustomization({ resources: [`github.com/../${OTHER}`] }),
  "a flag as a base's revision": {
    ...kustomization({ resources: ['ssh://127.0.0.1:1/a/b?ref=%2d-upload-pack=id'] }),
    message: 'starts with "-"',
  },
  'a component of the Application': kustomization({}, {}, { components: [OTHER] }),
  'a component by glob': kustomization({}, {}, { components: ['../../*'] }),
  'a folder of generators': kustomization({ generators: [OTHER] }),
  'a resource file': anyFile(kustomization({ resources: [`${OTHER}/secret.yaml`] })),
  'a patch': anyFile(kustomization({ patches: [{ path: `${OTHER}/secret.yaml` }] })),
  'a patch of the Application': anyFile(kustomization({}, {}, { patches: [{ path: `${OTHER}/secret.yaml` }] })),
  "a generator's file": anyFile(
    kustomization({ configMapGenerator: [{ name: 'a', files: [`a=${OTHER}/values.yaml`] }] }),
  ),
  "a generator's variables": anyFile(kustomization({ secretGenerator: [{ name: 'a', envs: ['/proc/self/environ'] }] })),
  "a plugin's file": anyFile(
    kustomization(
      { generators: ['plugin.yaml'] },
      { 'plugin.yaml': builtin('ConfigMapGenerator', { files: [`${OTHER}/values.yaml`] }) },
    ),
  ),
  "an inline plugin's file": anyFile(
    kustomization({ transformers: [builtin('PatchTransformer', { path: `${OTHER}/secret.yaml` })] }),
  ),
  'a plugin that hides its path behind a merge': {
    ...anyFile(kustomization({ transformers: [`{apiVersion: builtin, path: ${OTHER}/secret.yaml, <<: {path: a}}`] })),
    message: 'if it has a "<<" key',
  },
  'a plugin that a patch configures': {
    ...anyFile(kustomization({ generators: ['sub'] }, { 'sub/kustomization.yaml': 'patches: []' })),
    message: 'cannot be checked if it has "patches"',
  },
  'a chart home': withHelm(kustomization({ helmGlobals: { chartHome: '../..' }, helmCharts: [{ name: 'other' }] })),
  "a generator's chart home": withHelm(
    kustomization({ generators: [builtin('HelmChartInflationGenerator', { chartHome: '../..', name: 'other' })] }),
  ),
  "a chart's name": withHelm(kustomization({ helmCharts: [{ name: `../${OTHER}` }] }), 'is not the name of a chart'),
  "a link in a kustomization's chart": withHelm({
    ...kustomization({ helmCharts: [{ name: 'shop' }] }, localChart),
    links: { 'app/charts/shop/a': `../../${OTHER}` },
  }),
  'a flag as a release name': withHelm(
    kustomization({ helmCharts: [{ name: 'shop', releaseName: '--post-renderer=id' }] }, localChart),
    'cannot start with "-"',
  ),
  "Helm's plugins": withHelm(
    kustomization({ helmGlobals: { configHome: 'home' }, helmCharts: [{ name: 'shop' }] }, localChart),
    'configHome',
  ),
  'a base that arrives in a chart': withHelm(
    kustomization({ resources: ['charts/a'], helmCharts: [{ name: 'a', repo: 'https://127.0.0.1:1' }] }),
    'if it is inside the pulled chart "a"',
  ),
  'a remote base that could hold charts': withHelm(
    kustomization({ resources: ['https://127.0.0.1:1/a/b'] }),
    'add the URL to the allow-list',
  ),

  'a linked manifest': { files: {}, links: { 'app/a.yaml': `${OTHER}/secret.yaml` } },
  'an import': jsonnet(`import "${OTHER}/secret.json"`),
  'an absolute importstr': jsonnet("importstr '/proc/self/environ'"),
  'an importbin behind comments': jsonnet(`importbin /* ' */ # "\n @'${OTHER}/values.yaml'`),
  'an import with escapes': jsonnet(String.raw`importstr "\u002e.\/../other/values.yaml"`),
  'an import of an import': jsonnet('import "a.txt"', {}, { 'a.txt': `importstr "${OTHER}/values.yaml"` }),
  'an import by way of a library': jsonnet('importstr "../other/values.yaml"', { libs: ['/app/..'] }),
  'an import that climbs from a link': {
    ...jsonnet('importstr "a/b/up/../other/values.yaml"'),
    links: { 'app/a/b/up': '../../..' },
  },
  'an import in a variable': jsonnet('std.extVar("a")', {
    extVars: [{ name: 'a', value: `importstr "${OTHER}/values.yaml"`, code: true }],
  }),
  "an import in a variable's name": {
    ...jsonnet('[]', { tlas: [{ name: 'a=importstr "/a" //', value: '', code: true }] }),
    message: 'a name must not',
  },
  'a library': jsonnet('import "secret.json"', { libs: ['../other'] }),
};

describe.each([
  ['the whole repository', '', 'is outside the repository'],
  ['a part of the repository', 'teams/a', 'is outside "teams/a", the folder that this Application is limited to'],
])('with %s', (_, part, outside) => {
  test.each(Object.entries(waysOut))('%s is refused', async (_, { buildOptions, message = outside, ...request }) => {
    // No renderer can start, so the refusal is ours.
    vi.stubEnv('PATH', '');
    vi.stubEnv('UNFLAP_KUSTOMIZE_BUILD_OPTIONS', buildOptions);
    const error = await objectsOf({ ...request, part }).catch(String);
    expect(error).toContain(message);
    expect(error).not.toContain(OTHER_SECRET);
  });
});

describeWith(['helm3'], 'the edge of the repository', () => {
  beforeEach(() => void vi.stubEnv('PATH', pathWith('helm3')));
  const valuesOf = async (request: Parameters<typeof objectsOf>[0]) => (await objectsOf(request))[0].data.values;

  test('a path from the root is found in the part that was sent, and missed nowhere else', async () => {
    const from = (path: string) => ({
      ...chart({ valueFiles: [path], ignoreMissingValueFiles: true }, { 'own.yaml': 'a: 1' }),
      part: 'teams/a',
    });
    expect(await valuesOf(from('/teams/a/app/own.yaml'))).toBe('{"a":1}');
    await expect(valuesOf(from('/app/own.yaml'))).rejects.toThrow('the folder that this Application is limited to');
  });

  test("neither the app's path nor a folder named _cmp_server moves it", async () => {
    const path = '_cmp_server/x/app';
    const files = { ...under(path, echoChart('shop')), 'top.yaml': 'a: 1' };
    const parameters = (file: string) => [{ name: 'values-files', array: [file] }];
    expect(await valuesOf({ files, path, parameters: parameters('/top.yaml') })).toBe('{"a":1}');

    const request = unpack({ files, path, parameters: parameters('../../../../other/values.yaml') });
    request.env.ARGOCD_APP_SOURCE_PATH = request.cwd;
    await expect(valuesOf(request)).rejects.toThrow('is outside');
  });

  test('links within the repository are followed, and a loop of them ends', async () => {
    const files = { ...under('app', echoChart('shop')), 'shared/values.yaml': 'a: 1', 'app/map.yaml': configMap('a') };
    expect(await valuesOf({ files, links: { 'app/values.yaml': '../shared/values.yaml' } })).toBe('{"a":1}');
    await expect(valuesOf({ files, links: { 'app/loop': '.' } })).rejects.toThrow('too many symbolic links');
  });
});
