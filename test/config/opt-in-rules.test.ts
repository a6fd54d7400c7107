import { describe, expect, it } from 'vitest';
import { formatPath } from '../../src/manifest/path.ts';
import type { NormalizeOptions } from '../../src/rules/normalize.ts';
import { normalizeObjects, objectsIn } from '../support/cases.ts';
import { deployment, widget, widgetCrd } from './support.ts';

/** The ends of the paths that the rule removes. It must do nothing unless enabled, and nothing more a second time. */
function removedBy(name: string, yaml: string, options: NormalizeOptions = {}) {
  const changesOf = (manifests: ReturnType<typeof normalizeObjects>) =>
    manifests.flatMap(({ changes }) => changes.filter(({ rule }) => rule === name));
  const enabled = { ...options, enable: [name] };
  const first = normalizeObjects(objectsIn(yaml), enabled);
  const second = normalizeObjects(
    first.map(({ object }) => object),
    enabled,
  );
  expect(changesOf([...normalizeObjects(objectsIn(yaml), options), ...second])).toEqual([]);
  return changesOf(first).map(({ path }) => formatPath(path.slice(-2)));
}

describe('unknown-fields', () => {
  const typo = deployment('name: web', '', 'replica: 2');

  it('drops a misspelled field, but not on a cluster newer than the schema', () => {
    expect(removedBy('unknown-fields', typo)).toEqual(['spec.replica']);
    expect(removedBy('unknown-fields', typo, { kubeVersion: '1.99' })).toEqual([]);
  });

  it('drops a field only where the cluster is too old for it', () => {
    const recent = deployment('name: web', 'lifecycle: {stopSignal: SIGINT}');
    expect(removedBy('unknown-fields', recent, { kubeVersion: '1.32' })).toEqual(['lifecycle.stopSignal']);
    expect(removedBy('unknown-fields', recent, { kubeVersion: '1.33' })).toEqual([]);
  });

  it('trusts a CRD in the render, and not a copy that may be out of date', () => {
    expect(removedBy('unknown-fields', widgetCrd('a') + widget('{size: 1}'))).toEqual(['spec.size']);
    expect(removedBy('unknown-fields', widget('{size: 1}'), { crds: objectsIn(widgetCrd('a')) })).toEqual([]);
  });
});

describe('duplicate-env', () => {
  it.each([
    ['A=1 B=2 A=3 A=4', ['env[2]', 'env[0]']],
    ['A=1 B=2', []],
    ['A=1 A=$(A):2', []],
    ['A=1 B=$(A) A=2', []],
    ['A=1 B=$$(A) A=2 C=$(A)', ['env[0]']],
    ['A=1 B=$(A) A=2 B=3', ['env[1]', 'env[0]']],
  ])('drops from %s what the container never sees', (variables, removed) => {
    const env = variables.split(' ').map((variable) => ({ name: variable[0], value: variable.slice(2) }));
    expect(removedBy('duplicate-env', deployment('name: web', `env: ${JSON.stringify(env)}`))).toEqual(removed);
  });
});

describe('autoscaled-replicas', () => {
  const HPA = 'apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler';
  const KEDA = 'apiVersion: keda.sh/v1alpha1\nkind: ScaledObject';
  it.each([
    [HPA, 'shop', 'apiVersion: apps/v1, kind: Deployment, name: web', 2, true],
    [HPA, '""', 'kind: Deployment, name: web', 2, true],
    [KEDA, 'shop', 'name: web', 0, true],
    [HPA, 'shop', 'kind: Deployment, name: web', 0, false],
    [HPA, 'other', 'kind: Deployment, name: web', 2, false],
    [HPA, 'shop', 'kind: StatefulSet, name: web', 2, false],
    [KEDA, 'shop', 'name: api', 2, false],
  ])('with %j in %s for {%s}, and %i replicas', (type, namespace, target, replicas, isDropped) => {
    const scaler = `---\n${type}\nmetadata: {name: s, namespace: ${namespace}}\nspec: {scaleTargetRef: {${target}}}\n`;
    const yaml = deployment('name: web, namespace: shop', '', `replicas: ${replicas}`) + scaler;
    expect(removedBy('autoscaled-replicas', yaml)).toEqual(isDropped ? ['spec.replicas'] : []);
  });
});
