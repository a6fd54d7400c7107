import type { Files } from '../support/files.ts';

const configMap = (name: string, data: object = {}) =>
  `---\n${JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data })}\n`;
const chartYaml = 'apiVersion: v2\nname: shop\nversion: 1.0.0\n';

const echo = `apiVersion: v1
kind: ConfigMap
metadata: { name: echo }
data:
  values: {{ toJson .Values | quote }}
  release: {{ .Release.Namespace }}/{{ .Release.Name }}
  kubeVersion: {{ .Capabilities.KubeVersion.Version }}
  hasGadgets: {{ .Capabilities.APIVersions.Has "example.com/v1/Gadget" | quote }}
`;

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 1
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: web, image: "example.com/web:1" }]
`;

export const files: Files = {
  'chart/Chart.yaml': chartYaml,
  'chart/values.yaml': 'size: small\nimage: { name: web, tag: "1" }\n',
  'chart/values.schema.json': JSON.stringify({ properties: { size: { enum: ['small', 'medium', 'large'] } } }),
  'chart/large.yaml': 'size: large\nimage: { tag: "2" }\n',
  'chart/motd.txt': 'Welcome,\n"friend"\n',
  'chart/templates/echo.yaml': echo,
  'chart/templates/test.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: test, annotations: { helm.sh/hook: test } }\n',
  'chart/crds/gadget.yaml':
    'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: { name: gadgets.example.com }\n',
  'envs/medium.yaml': 'size: medium\n',
  'envs/helm-value-files.yaml': 'named: after the Application\n',
  'envs/more/a.yaml': 'region: north\nzone: a\n',
  'envs/more/b.yaml': 'zone: b\n',

  'base/kustomization.yaml': 'resources: [web.yaml]\n',
  'base/web.yaml': deployment,
  'overlay/kustomization.yaml': 'resources: [../base]\n',
  'overlay/paused.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: web }\nspec: { paused: true }\n',
  'labelled/kustomization.yaml': 'resources: [../base]\ncommonLabels: { team: a }\ncommonAnnotations: { owner: a }\n',
  'versioned/kustomization.yaml': 'resources: [../base]\nbuildMetadata: [managedByLabel]\n',
  'component/kustomization.yaml':
    'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [extra.yaml]\n',
  'component/extra.yaml': configMap('extra'),
  'inflated/kustomization.yaml': 'helmCharts: [{ name: shop, releaseName: shop }]\n',
  'inflated/charts/shop/Chart.yaml': chartYaml,
  'inflated/charts/shop/values.yaml': 'size: small\n',
  'inflated/charts/shop/templates/echo.yaml': echo,

  'plain/a.yaml': configMap('a'),
  'plain/b.yml': configMap('b'),
  'plain/c.json': configMap('c').replace('---', ''),
  'plain/nested/d.yaml': configMap('d'),
  'plain/nested/deeper/e.yaml': configMap('e'),

  'variables/main.jsonnet': `function(first='none', second=[]) {
    apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'variables' },
    data: { [key]: std.toString(std.extVar(key)) for key in ['text', 'code'] } + { first: first, second: std.toString(second) },
  }`,
  'imports/main.jsonnet': "[(import 'maps.libsonnet')(name) for name in ['one', 'two']]",
  'vendor/maps.libsonnet': "function(name) { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: name } }",
};

export interface OptionCase {
  path: string;
  value: unknown;
  /** The options that it needs beside it to make a difference. */
  beside?: object;
}

const inChart = (value: unknown, beside?: object) => ({ path: 'chart', value, beside });
const inOverlay = (value: unknown, beside?: object) => ({ path: 'overlay', value, beside });
const extVars = [
  { name: 'text', value: 'for $ARGOCD_APP_NAME, a=b' },
  { name: 'code', value: '{ sum: 1 + 2 }', code: true },
];

/** A case for each option, by its place in an Application's source. */
export const optionCases: Record<string, OptionCase> = {
  'helm.valueFiles': inChart(['large.yaml', '../envs/medium.yaml', '/envs/$ARGOCD_APP_NAME.yaml', '/envs/more/*.yaml']),
  'helm.values': inChart('size: medium\nimage: { name: null }\nswitch: on\n', { valueFiles: ['large.yaml'] }),
  'helm.valuesObject': inChart(
    { image: { tag: '1.10' }, answer: 'yes', list: [1, 2.5, true] },
    { values: 'size: large' },
  ),
  'helm.parameters': inChart(
    [
      { name: 'image.tag', value: '3', forceString: true },
      { name: 'count', value: '3' },
      { name: 'commas', value: 'a,b\\,c' },
      { name: 'list', value: '{a,b}' },
      { name: 'app', value: '$ARGOCD_APP_NAME $$HOME $HOME' },
    ],
    { valueFiles: ['large.yaml'] },
  ),
  'helm.fileParameters': inChart([
    { name: 'motd', path: 'motd.txt' },
    { name: 'fromRoot', path: '/envs/medium.yaml' },
  ]),
  'helm.releaseName': inChart('store'),
  'helm.namespace': inChart('elsewhere'),
  'helm.kubeVersion': inChart('1.31.2'),
  'helm.apiVersions': inChart(['example.com/v1/Gadget']),
  'helm.ignoreMissingValueFiles': inChart(true, { valueFiles: ['missing.yaml', 'large.yaml'] }),
  'helm.skipCrds': inChart(true),
  'helm.skipTests': inChart(true),
  'helm.skipSchemaValidation': inChart(true, { values: 'size: huge' }),

  'kustomize.namePrefix': inOverlay('blue-'),
  'kustomize.nameSuffix': inOverlay('-blue'),
  'kustomize.images': inOverlay(['example.com/web=example.com/$ARGOCD_APP_NAME:2']),
  'kustomize.replicas': inOverlay([{ name: 'web', count: '3' }]),
  'kustomize.namespace': inOverlay('elsewhere'),
  'kustomize.commonLabels': inOverlay({ team: 'b', application: '$ARGOCD_APP_NAME' }),
  'kustomize.labelWithoutSelector': inOverlay(true, { commonLabels: { team: 'b' } }),
  'kustomize.labelIncludeTemplates': inOverlay(true, { commonLabels: { team: 'b' }, labelWithoutSelector: true }),
  'kustomize.forceCommonLabels': { path: 'labelled', value: true, beside: { commonLabels: { team: 'b' } } },
  'kustomize.commonAnnotations': inOverlay({ docs: 'https://example.com/a', application: '$ARGOCD_APP_NAME' }),
  'kustomize.commonAnnotationsEnvsubst': inOverlay(true, { commonAnnotations: { application: '$ARGOCD_APP_NAME' } }),
  'kustomize.forceCommonAnnotations': { path: 'labelled', value: true, beside: { commonAnnotations: { owner: 'b' } } },
  'kustomize.patches': inOverlay([
    { path: 'paused.yaml' },
    { target: { kind: 'Deployment' }, patch: '- { op: replace, path: /spec/replicas, value: 4 }' },
  ]),
  'kustomize.components': inOverlay(['../component']),
  'kustomize.ignoreMissingComponents': inOverlay(true, { components: ['../missing', '../component'] }),
  'kustomize.kubeVersion': { path: 'inflated', value: '1.31.2' },
  'kustomize.apiVersions': { path: 'inflated', value: ['example.com/v1/Gadget'] },
  'kustomize.version': { path: 'versioned', value: 'v5.4' },

  'directory.recurse': { path: 'plain', value: true },
  'directory.include': { path: 'plain', value: '{*.yml,nested/*}', beside: { recurse: true } },
  'directory.exclude': { path: 'plain', value: '{a.yaml,*/deeper/*}', beside: { recurse: true, include: '*.yaml' } },

  'directory.jsonnet.extVars': { path: 'variables', value: extVars },
  'directory.jsonnet.tlas': {
    path: 'variables',
    value: [
      { name: 'first', value: '$ARGOCD_APP_NAMESPACE' },
      { name: 'second', value: 'std.range(1, 3)', code: true },
    ],
    beside: { extVars },
  },
  'directory.jsonnet.libs': { path: 'imports', value: ['vendor'] },
};
