import { beforeEach, expect, test, vi } from 'vitest';
import type { Parameter } from '../../src/argocd/parameters.ts';
import { describeWith, pathWith, toolPath } from '../support/needs.ts';
import {
  blockParameter,
  chartYaml,
  configMap,
  manifestsOf,
  objectsOf,
  printedBy,
  serve,
  under,
  unpack,
  useRemotes,
} from './support.ts';

const files = {
  ...under('app', {
    'Chart.yaml': chartYaml('echo'),
    'values.yaml': 'from: chart\n',
    'values.schema.json': '{"properties": {"strict": {"type": "string"}}}',
    'crds/widget.yaml': 'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: w}\n',
    'templates/test.yaml': configMap('test\n  annotations: {helm.sh/hook: test}'),
    'templates/echo.yaml': `apiVersion: v1
kind: ConfigMap
metadata: {name: "{{ .Release.Name }}", namespace: "{{ .Release.Namespace }}"}
data:
  values: {{ toJson .Values | quote }}
  kubernetes: {{ .Capabilities.KubeVersion.Version }}
  apis: "{{ .Capabilities.APIVersions.Has "example.com/v1/Widget" }} {{ .Capabilities.APIVersions.Has "own.io/v1" }}"
`,
    'a.yaml': 'from: a\na: 1\n',
    'b.yaml': 'from: b\nb: 1\n',
    'retail.yaml': 'from: retail\n',
    'inline.yaml': 'from: inline\nbig: 9007199254740993\ntext: "no"\ngone: null\n',
    'envs/z.yaml': 'from: z\nz: 1\n',
    'envs/nested/c.yaml': 'from: c\nc: 1\n',
    'script.sh': '\uFEFFecho a,b\r\n',
  }),
  'shared/common.yaml': 'from: common\n',
};

const NATIVE = {
  '--name-template': ['shop'],
  '--namespace': ['retail'],
  '--kube-version': ['1.33.4'],
  '--api-versions': ['v1', 'example.com/v1', 'example.com/v1/Widget'],
  '--include-crds': ['true'],
};

/** An Application's `helm` block, and the flags by which Argo CD's command line then differs from `NATIVE`. */
const options: Record<string, [object, Record<string, string[]>]> = {
  'no options': [{}, {}],
  valueFiles: [{ valueFiles: ['b.yaml', 'a.yaml'] }, { '--values': ['b.yaml', 'a.yaml'] }],
  'valueFiles from the root': [{ valueFiles: ['/shared/common.yaml'] }, { '--values': ['../shared/common.yaml'] }],
  'valueFiles with a variable': [{ valueFiles: ['$ARGOCD_APP_NAMESPACE.yaml'] }, { '--values': ['retail.yaml'] }],
  'valueFiles listed twice': [{ valueFiles: ['a.yaml', 'b.yaml', './a.yaml'] }, { '--values': ['a.yaml', 'b.yaml'] }],
  'valueFiles as a glob': [{ valueFiles: ['envs/**/*.yaml'] }, { '--values': ['envs/z.yaml', 'envs/nested/c.yaml'] }],
  'valueFiles by glob and by name': [{ valueFiles: ['?.yaml', 'a.yaml'] }, { '--values': ['b.yaml', 'a.yaml'] }],
  ignoreMissingValueFiles: [
    { valueFiles: ['gone.yaml', 'a.yaml', 'gone/*.yaml'], ignoreMissingValueFiles: true },
    { '--values': ['a.yaml'] },
  ],
  values: [{ values: files['app/inline.yaml'], valueFiles: ['a.yaml'] }, { '--values': ['a.yaml', 'inline.yaml'] }],
  valuesObject: [{ values: 'ignored: true', valuesObject: { from: 'b', b: 1 } }, { '--values': ['b.yaml'] }],
  parameters: [
    {
      parameters: [
        { name: 'number', value: '1' },
        { name: 'text', value: '1', forceString: true },
        { name: 'commas', value: String.raw`a,b\,c` },
        { name: 'list', value: '{a,b}' },
        { name: 'empty' },
        { name: String.raw`dotted\.key[0]`, value: '--debug' },
        // biome-ignore lint/suspicious/noTemplateCurlyInString: Argo CD's syntax
        { name: 'variables', value: '${ARGOCD_APP_REVISION_SHORT}-$ARGOCD_APP_NAME-$$HOME-$HOME' },
      ],
    },
    {
      '--set': [
        'number=1',
        String.raw`commas=a\,b\,c`,
        'list={a,b}',
        'empty=',
        String.raw`dotted\.key[0]=--debug`,
        'variables=0123456-shop-$HOME-',
      ],
      '--set-string': ['text=1'],
    },
  ],
  fileParameters: [
    { fileParameters: [{ name: 'a.script', path: 'script.sh' }] },
    { '--set-file': ['a.script=script.sh'] },
  ],
  releaseName: [{ releaseName: 'own' }, { '--name-template': ['own'] }],
  namespace: [{ namespace: 'own' }, { '--namespace': ['own'] }],
  kubeVersion: [{ kubeVersion: 'v1.30.2-eks-1' }, { '--kube-version': ['1.30.2'] }],
  apiVersions: [{ apiVersions: ['own.io/v1'] }, { '--api-versions': ['own.io/v1'] }],
  skipCrds: [{ skipCrds: true }, { '--include-crds': [] }],
  skipTests: [{ skipTests: true }, { '--skip-tests': ['true'] }],
  skipSchemaValidation: [
    { skipSchemaValidation: true, parameters: [{ name: 'strict', value: '1' }] },
    { '--skip-schema-validation': ['true'], '--set': ['strict=1'] },
  ],
  version: [{ version: 'v3' }, {}],
};

const valuesOf = async (parameters: Parameter[], more = {}) => {
  const objects = await objectsOf({ files: { ...files, ...more }, parameters });
  return JSON.parse(objects.find(({ data }) => data?.values).data.values);
};

for (const helm of ['helm3', 'helm4'] as const) {
  describeWith([helm], `a chart on ${helm}`, () => {
    beforeEach(() => void vi.stubEnv('PATH', pathWith(helm)));

    test.each(Object.entries(options))('%s gives what the native command line gives', async (_, [block, flags]) => {
      const request = unpack({ files, parameters: [blockParameter('helm', block)] });
      const args = Object.entries({ ...NATIVE, ...flags }).flatMap(([flag, all]) => all.map((one) => `${flag}=${one}`));
      expect(await objectsOf(request)).toEqual(
        await printedBy(toolPath(helm), ['template', '.', ...args], request.cwd),
      );
    });

    test("a failure carries Helm's message, with the value file's own name", async () => {
      const parameters = [{ name: 'values-files', array: ['broken.yaml'] }];
      await expect(valuesOf(parameters, { 'app/broken.yaml': 'a: [' })).rejects.toThrow(
        /^helm failed with exit code 1: Error: failed to parse \S*app\/broken.yaml: /,
      );
    });
  });
}

describeWith(['helm3'], 'a chart', () => {
  beforeEach(() => void vi.stubEnv('PATH', pathWith('helm3')));

  test('the flat parameters are laid over the block', async () => {
    const block = {
      valueFiles: ['a.yaml'],
      valuesObject: { kept: 1, inline: 'block' },
      parameters: [{ name: 'tag', value: '1', forceString: true }],
    };
    const values = await valuesOf([
      { name: 'values', string: 'inline: flat' },
      { name: 'values-files', array: ['b.yaml'] },
      { name: 'helm-parameters', map: { tag: '2', count: '3' } },
      blockParameter('helm', block),
    ]);
    expect(values).toEqual({ from: 'b', a: 1, b: 1, kept: 1, inline: 'flat', tag: '2', count: 3 });
  });

  test("the release is named after an Application in any namespace, and origins are the templates' paths", async () => {
    const manifests = await manifestsOf({ files, env: { ARGOCD_APP_NAME: 'team_shop' } });
    expect(manifests[1]).toMatchObject({
      object: { metadata: { name: 'shop' } },
      origin: { file: expect.stringMatching(/\/app\/templates\/echo.yaml$/) },
    });
  });

  test('a value file may be UTF-16, and its name may hold a comma', async () => {
    const more = { 'app/a,b.yaml': Buffer.from('\uFEFFfrom: wide\r\n', 'utf16le') };
    expect(await valuesOf([{ name: 'values-files', array: ['a,b.yaml'] }], more)).toEqual({ from: 'wide' });
  });

  test.each([
    ['gone.yaml', 'value file "gone.yaml" does not exist'],
    ['gone/*.yaml', 'value file "gone/*.yaml" matches no file'],
    ['$values/a.yaml', 'is in another source, which Argo CD does not send to a plugin'],
  ])('the value file %s is an error', async (entry, message) => {
    await expect(valuesOf([{ name: 'values-files', array: [entry] }])).rejects.toThrow(message);
  });

  test('a value file may be a URL, with a password and redirects', async () => {
    const { url } = await serve(({ url, headers }, response) => {
      if (url === '/moved') response.writeHead(302, { location: '/values' }).end();
      else response.end(`from: ${headers.authorization}`);
    });
    const array = [`${url.replace('//', '//me:p%40ss@')}/moved`];
    expect(await valuesOf([{ name: 'values-files', array }])).toEqual({ from: `Basic ${btoa('me:p@ss')}` });
  });

  test('a URL that fails is an error even where missing files are ignored, and its token is not shown', async () => {
    const { url } = await serve((_, response) => response.writeHead(404).end());
    const block = { valueFiles: [`${url}/values?token=hush`], ignoreMissingValueFiles: true };
    await expect(valuesOf([blockParameter('helm', block)])).rejects.toThrow(`${url}/values: the server answered 404`);
  });

  test('the allow-list holds for a value file and for its redirects', async () => {
    const { url, requests } = await serve((_, response) => response.writeHead(302, { location: '/private' }).end());
    useRemotes({ allow: [{ url: `${url}/public` }] });
    for (const path of ['/private', '/public/values']) {
      await expect(valuesOf([{ name: 'values-files', array: [url + path] }])).rejects.toThrow(
        `value file ${url}/private is not on the allow-list of project "team-a"`,
      );
    }
    expect(requests).toEqual(['/public/values']);
  });
});
