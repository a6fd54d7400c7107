import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { SYNC_OPTIONS } from '../../src/argocd/sync-options.ts';
import { formatPath, valueAt } from '../../src/manifest/path.ts';
import type { Fields, KubeObject } from '../../src/manifest/value.ts';
import { listRules } from '../../src/rules/index.ts';
import type { NormalizeOptions } from '../../src/rules/normalize.ts';
import { cases, normalizeObjects, objectsIn, settle } from '../support/cases.ts';

const changesIn = (objects: KubeObject[], options?: NormalizeOptions) =>
  normalizeObjects(objects, options).flatMap(({ changes }) =>
    changes.map(({ rule, path }) => `${rule} ${formatPath(path)}`),
  );

const pod = (spec: Fields) => [{ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web' }, spec }];

describe('docs/rules.md', () => {
  const sections = readFileSync(new URL('../../docs/rules.md', import.meta.url), 'utf8').split(/^## /m);

  test.each(listRules().filter(({ risk }) => !risk))('shows what $name really does', ({ name }) => {
    const section = sections.find((text) => text.startsWith(`${name}\n`));
    expect(section).toContain('```diff');
    // A fixture for large-objects would be 256 KiB.
    if (name !== 'large-objects') expect(cases.flatMap(({ input }) => changesIn(input)).join()).toContain(`${name} `);
  });
});

describe('options', () => {
  const objects = pod({ containers: [{ name: 'web', env: [{ name: 'A', value: '' }], args: null }] });

  test('a change names its object, path, values and rule', () => {
    expect(normalizeObjects(objects, { disable: ['nulls'] })[0].changes).toEqual([
      {
        object: { group: '', kind: 'Pod', name: 'web' },
        rule: 'empty-env',
        path: ['spec', 'containers', 0, 'env', 0, 'value'],
        before: '',
      },
    ]);
  });

  test('an unknown rule or version is refused', () => {
    expect(() => settle(objects, { disable: ['null'] })).toThrow('unknown rule "null"; did you mean "nulls"?');
    expect(() => settle(objects, { kubeVersion: 'latest' })).toThrow('"latest" is not a Kubernetes version');
    expect(() => settle(objects, { argocdVersion: 'three' })).toThrow('"three" is not an Argo CD version');
  });

  test.each([
    ['1.12', '1.33'],
    ['v1.33.4-eks-473151a', '1.33'],
    ['1.33+', '1.33'],
    ['1.99.0', '1.34'],
  ])('Kubernetes %s has the claim templates of %s', (kubeVersion, like) => {
    const [{ input, settled }] = cases.filter(({ name }) => name === 'claim-template');
    expect(settle(input, { kubeVersion })).toEqual(settled(like));
  });

  test('a hook with a generated name passes through', () => {
    const metadata = { generateName: 'migrate-', annotations: { 'argocd.argoproj.io/hook': 'PreSync' } };
    const hook = { apiVersion: 'batch/v1', kind: 'Job', metadata };
    expect(settle([hook, hook])).toEqual([hook, hook]);
  });

  test('a document encrypted with SOPS passes through', () => {
    expect(changesIn([{ ...objects[0], sops: { mac: 'ENC[AES256_GCM]', kms: null } }])).toEqual([]);
  });
});

describe('the typed pass', () => {
  const withAppArmor = pod({ hostNetwork: false, securityContext: { appArmorProfile: { type: 'RuntimeDefault' } } });

  test('is off for a field that is newer than Argo CD', () => {
    expect(changesIn(withAppArmor, { argocdVersion: 'v2.12.3' })).toEqual(['zero-values spec.hostNetwork']);
    expect(changesIn(withAppArmor, { argocdVersion: 'v2.13.0+abc' })).toEqual([]);
  });

  test('comes back when the only such field was itself a zero value', () => {
    const objects = pod({ hostNetwork: false, containers: [{ name: 'web', restartPolicyRules: [] }] });
    expect(changesIn(objects, { argocdVersion: '3.0' })).toEqual(['zero-values spec.containers[0].restartPolicyRules']);
  });

  test('a field that is newer than our table reaches the cluster whole', () => {
    const future = { limit: '1024Mi', off: false, none: null, env: [{ name: 'A', value: '' }] };
    expect(valueAt(settle(pod({ future }), { kubeVersion: '1.99' })[0], ['spec', 'future'])).toEqual(future);
  });
});

describe('kinds without their CRDs', () => {
  test('Argo Workflows and Rollouts lose empty env values, and keep other empty values', () => {
    const env = '[{name: A, value: ""}]';
    const objects = objectsIn(`
apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
spec:
  workflowSpec:
    arguments: {parameters: ${env}}
    templates:
      - {script: {env: ${env}}, sidecars: [{env: ${env}}], plugin: {container: {env: ${env}}}}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
spec: {template: {spec: {containers: [{env: ${env}}]}}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
spec: {source: {plugin: {env: ${env}}}}`);
    expect(changesIn(objects)).toEqual([
      'empty-env spec.workflowSpec.templates[0].script.env[0].value',
      'empty-env spec.workflowSpec.templates[0].sidecars[0].env[0].value',
      'empty-env spec.template.spec.containers[0].env[0].value',
    ]);
  });

  const route = {
    apiVersion: 'gateway.networking.k8s.io/v1',
    kind: 'HTTPRoute',
    spec: { hostnames: null, rules: [{ experimental: null }] },
  };

  test('a route gets the standard defaults, and keeps fields of other channels', () => {
    const matches = [{ path: { type: 'PathPrefix', value: '/' } }];
    expect(settle([route])[0].spec).toEqual({ rules: [{ experimental: null, matches }] });
  });

  test('a CRD at hand wins over the bundled one', () => {
    const versions = [
      { name: 'v1', schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } } },
    ];
    const spec = { group: 'gateway.networking.k8s.io', names: { kind: 'HTTPRoute' }, versions };
    expect(
      changesIn([route], { crds: [{ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', spec }] }),
    ).toEqual([]);
  });
});

describe('large-objects', () => {
  const crd = (text: string, options?: string) => ({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'big', ...(options && { annotations: { [SYNC_OPTIONS]: options } }) },
    spec: { group: text },
  });
  const optionsOf = (object: KubeObject) => valueAt(settle([object])[0], ['metadata', 'annotations', SYNC_OPTIONS]);
  const large = 'x'.repeat(262_144);

  test.each([
    [undefined, 'ServerSideApply=true'],
    ['Prune=false', 'Prune=false,ServerSideApply=true'],
    ['Replace=true', 'Replace=true'],
    ['Prune=false, ServerSideApply=true', 'Prune=false, ServerSideApply=true'],
    ['ServerSideApply=false', 'ServerSideApply=false'],
  ])('turns %s into %s', (before, after) => {
    expect(optionsOf(crd(large, before))).toBe(after);
  });

  test('counts bytes as Go writes them', () => {
    expect(optionsOf(crd('x'.repeat(260_000)))).toBeUndefined();
    expect(optionsOf(crd('é'.repeat(140_000)))).toBe('ServerSideApply=true');
    expect(optionsOf(crd('<'.repeat(50_000)))).toBe('ServerSideApply=true');
  });

  test('takes an annotation of the wrong type', () => {
    expect(optionsOf({ ...crd('x'), metadata: { annotations: { note: { toString: 1 } } } })).toBeUndefined();
  });

  test('leaves other kinds alone', () => {
    expect(changesIn([{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'big' }, data: { large } }])).toEqual(
      [],
    );
  });
});
