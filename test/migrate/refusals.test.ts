import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { folderWith } from '../support/run.ts';
import { application, applicationSet, GIT, migrate, plugin, revert } from './support.ts';

const source = { repoURL: GIT, path: 'app' };
const chart = (helm: object) => ({
  repoURL: 'https://charts.example.com',
  chart: 'redis',
  targetRevision: '1.0.0',
  helm,
});
const OCI = 'oci://registry.example.com/fleet';
const lender = { repoURL: GIT, ref: 'values' };
const withValues = (helm: object) => application({ sources: [chart(helm), lender] });
const annotated = (annotations: Record<string, string>) => {
  const entries = Object.entries(annotations).map(([key, value]) => [`argocd-image-updater.argoproj.io/${key}`, value]);
  return application({ source }, { annotations: Object.fromEntries(entries) });
};
const updater = (namePattern: string) =>
  `${application({ source })}---\n${JSON.stringify({
    apiVersion: 'argocd-image-updater.argoproj.io/v1alpha1',
    kind: 'ImageUpdater',
    spec: { applicationRefs: [{ namePattern }] },
  })}`;
const withGenerator = (own: object, base: object) =>
  applicationSet(base, { generators: [{ clusters: { template: { spec: { source: own } } } }] });
const inValues = (value: unknown, spec?: object) => applicationSet({ helm: { valuesObject: { a: value } } }, spec);
const fromList = (value: unknown) => ({
  generators: [{ matrix: { generators: [{ list: { elements: [{ x: value }] } }] } }],
});

test.each([
  ['an unknown option', application({ source: { ...source, helm: { valueFile: [] } } }), 'did you mean "valueFiles"'],
  ['two kinds', application({ source: { helm: { skipCrds: true }, directory: { recurse: true } } }), 'one kind'],
  [
    'values from two repositories',
    application({ sources: [chart({ valueFiles: ['$values/a', '$more/b'] }), lender, { repoURL: 'x', ref: 'more' }] }),
    '$more is in a second repository',
  ],
  [
    'a chart in Git with values at another revision',
    application({ sources: [{ ...source, targetRevision: 'v1', helm: { valueFiles: ['$values/a'] } }, lender] }),
    '$values is in a second repository or revision',
  ],
  [
    'a folder of an OCI artifact with values in Git',
    application({
      sources: [{ repoURL: OCI, path: 'charts/shop', helm: { valueFiles: ['$values/a'] } }, lender],
    }),
    '$values is in a second repository',
  ],
  ['a pattern inside a pulled chart', withValues({ valueFiles: ['$values/a', 'ci/*.yaml'] }), 'list them by name'],
  ['a file that could be in either source', withValues({ valueFiles: ['$values/a', '{{file}}'] }), 'start it with'],
  [
    "a variable for the chart's version",
    withValues({ valueFiles: ['$values/$ARGOCD_APP_SOURCE_TARGET_REVISION.yaml'] }),
    'replace them with their values',
  ],
  [
    'a source that is a chart or a path',
    application({ sources: [{ ...chart({ valueFiles: ['$values/a'] }), path: '{{path}}' }, lender] }),
    'between a chart and a path',
  ],
  ['options past the limit', application({ source: { helm: { values: '<'.repeat(22_000) } } }), '128 KiB'],
  ['a hydrator', application({ sourceHydrator: { drySource: source } }), 'edit drySource by hand'],
  [
    'an alias into the block',
    application({ source: { helm: { releaseName: 'R' } } })
      .replace('shop', '&name shop')
      .replace('R', '*name'),
    'expand the YAML aliases',
  ],
  [
    'an alias out of the block',
    application({ source: { helm: { releaseName: 'R' } }, project: 'P' })
      .replace('R', '&name a')
      .replace('P', '*name'),
    'expand the YAML aliases',
  ],
  ['Image Updater', annotated({ 'image-list': 'shop' }), 'helmvalues:FILE'],
  [
    'Image Updater writing an override',
    annotated({ 'image-list': 'shop', 'write-back-method': 'git' }),
    'Image Updater',
  ],
  ['an ImageUpdater', updater('sh*'), 'Image Updater'],
  [
    'a templatePatch',
    applicationSet({}, { templatePatch: 'spec:\n  source:\n    helm: {}' }),
    'templatePatch sets "helm"',
  ],
  [
    'options that a generator inherits',
    withGenerator({ helm: { releaseName: 'a' } }, { helm: { releaseName: 'b', skipCrds: true } }),
    "repeat helm.skipCrds in the generator's template",
  ],
  [
    'free text',
    inValues('{{ .metadata.annotations.motd }}'),
    'in helm.valuesObject, {{ .metadata.annotations.motd }} could',
  ],
  ['free text without Go', inValues('{{title}}', { goTemplate: false }), 'helm.values'],
  ['a quote in a list', inValues('{{ .x }}', fromList("it's")), "change the block's structure"],
  ['a map in a list', inValues('{{ .x }}', fromList({})), "change the block's structure"],
  ['a function that prints YAML', applicationSet({ kustomize: { namePrefix: '{{ toYaml .name }}' } }), 'structure'],
  ['trimming in a patch', applicationSet({ kustomize: { patches: [{ patch: 'a:\n  {{- .name }}\n' }] } }), 'structure'],
  ['an escaped placeholder', inValues('{{ default "a" .name }}'), 'is escaped or folded'],
  ['a string that could become a number', inValues('1.{{.number}}'), 'quote the string'],
  ['a placeholder in a comment', inValues('b').replace('a: b', '$& # {{ .old }}'), 'a comment in helm'],
  ['a file in a source that is not there', withValues({ valueFiles: ['$value/a'] }), '"$value/a" is in no source'],
  ['a file for a Helm plugin', withValues({ valueFiles: ['secrets://a.yaml'] }), 'needs a Helm plugin'],
  ['a null that an ApplicationSet drops', inValues(null), 'drop that null'],
])('refuses %s', (_, text, reason) => {
  expect(() => migrate(text)).toThrow(reason);
  expect(() => migrate(text)).toThrow(/^app\.yaml:1: Application(Set)? shops?: /);
});

test.each([
  [
    'Image Updater writing a value file',
    annotated({ 'image-list': 'shop', 'write-back-method': 'git', 'write-back-target': 'helmvalues:values.yaml' }),
  ],
  ['an ImageUpdater for others', updater('web-*')],
  [
    'a templatePatch elsewhere',
    applicationSet({}, { templatePatch: 'spec:\n  syncPolicy: {}\n  # source: {helm: {}}' }),
  ],
  ['a generator that states all', withGenerator({ helm: { releaseName: 'a' } }, { helm: { releaseName: 'b' } })],
  ['plain text in a list', inValues('{{ .x }}', fromList('eu west'))],
  ['normalized text', inValues('{{ .branch | normalize }}')],
  ['any parameter as a name', applicationSet({ helm: { releaseName: '{{ .anything }}' } })],
])('accepts %s', (_, text) => {
  expect(migrate(text)).toContain('name: unflap');
});

describe('an override file', () => {
  const helm = 'helm:\n  releaseName: other\n';

  test.each(['.argocd-source.yaml', '.argocd-source-shop.yaml', '.argocd-source-team_shop.yaml'])(
    '%s is refused',
    (name) => {
      expect(() => migrate(application({ source }), folderWith({ [`app/${name}`]: helm }))).toThrow(
        `${name} sets "helm"`,
      );
    },
  );

  test('of another Application is not', () => {
    expect(migrate(application({ source }), folderWith({ 'app/.argocd-source-web.yaml': helm }))).toContain('unflap');
  });

  test('is found through a placeholder, in the folders that a generator names', () => {
    const root = folderWith({ 'apps/a/.argocd-source.yaml': helm, 'infra/b/Chart.yaml': '' });
    const over = (generator: object) =>
      applicationSet({ path: '{{ .path.path }}' }, { generators: [{ git: generator }] });
    expect(() => migrate(over({ directories: [{ path: 'apps/*' }] }), root)).toThrow('apps/a/.argocd-source.yaml');
    expect(() => migrate(over({ files: [{ path: '**/config.json' }] }), root)).toThrow('apps/a/.argocd-source.yaml');
    expect(migrate(over({ directories: [{ path: 'infra/*' }] }), root)).toContain('unflap');
  });

  test('that sets the plugin stops the way back', () => {
    const root = folderWith({ 'app/.argocd-source.yaml': 'plugin:\n  name: unflap\n' });
    expect(() => revert(migrate(application({ source })), root)).toThrow('sets "plugin"');
  });
});

test.each([
  [
    'two sets of inline values',
    application({
      source: { plugin: plugin({ name: 'helm', string: 'values: "a: b"' }, { name: 'values', string: 'c: d' }) },
    }),
    'merge the "values" parameter',
  ],
  [
    'a templatePatch',
    applicationSet({ plugin: plugin() }, { templatePatch: 'spec:\n  source:\n    plugin: {}' }),
    'templatePatch sets "plugin"',
  ],
  [
    'a placeholder outside a string',
    applicationSet({ plugin: plugin({ name: 'helm', string: 'valuesObject:\n  a: {{ .a }}\n' }) }),
    'placeholder',
  ],
  [
    "a generator that relies on the template's plugin",
    withGenerator({ plugin: { parameters: [{ name: 'values', string: 'a: b' }] } }, { plugin: plugin() }),
    'write the complete source in each template',
  ],
])('refuses to revert %s', (_, text, reason) => {
  expect(() => revert(text)).toThrow(reason);
});

test.each([
  ['plain files in an OCI artifact', { repoURL: OCI, path: '.', directory: { recurse: true } }],
  ['a kustomization in an OCI artifact', { repoURL: OCI, path: 'prod', kustomize: { namePrefix: 'a-' } }],
  ['a pattern inside a chart that Argo CD pulls', chart({ valueFiles: ['ci/*.yaml'] })],
])('does not refuse %s', (_, source) => {
  const native = application({ source });
  expect(migrate(native)).toContain('name: unflap');
  expect(revert(migrate(native))).toBe(native);
});

test('a null in valuesObject moves only where the cluster is known to have stored it', () => {
  const spec = { source: { ...source, helm: { valuesObject: { a: [{ b: null }] } } } };
  expect(() => migrate(application(spec))).toThrow('helm.valuesObject.a[0].b is null');
  const migrated = migrate(application(spec, { uid: 'from-the-cluster' }));
  expect(migrated).toContain('b: null');
  expect(() => revert(migrated)).toThrow('drop that null');
});

test('an option that this Argo CD does not have yet is refused', () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const text = application({ source: { ...source, helm: { skipTests: true } } });
  vi.stubEnv('UNFLAP_ARGOCD_VERSION', 'v2.13.9');
  expect(() => migrate(text)).toThrow('helm.skipTests works on the plugin, but natively only from Argo CD 2.14');
  vi.stubEnv('UNFLAP_ARGOCD_VERSION', 'v2.14.0');
  expect(migrate(text)).toContain('unflap');
});

test('a ref in flow style, which has no room for a comment, comes back as "values"', () => {
  const sources = [chart({ valueFiles: ['$fleet/a.yaml'] }), { ...lender, ref: 'fleet' }];
  const migrated = migrate(JSON.stringify({ ...parse(application({})), spec: { sources } }, null, 2));
  expect(JSON.parse(migrated).spec.sources).toEqual([expect.not.objectContaining({ ref: expect.anything() })]);
  expect(revert(migrated)).toContain('$values/a.yaml');
});
