import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readyMadeSets } from '../../src/rules/sets/index.ts';
import { objectsIn } from '../support/cases.ts';
import { objectsWith } from './support.ts';

const pod = (container: string) => `template: {spec: {containers: [{name: a, ${container}}]}}`;
const limit = (cpu: string) => `resources: {limits: {cpu: ${cpu}}}`;

/** A set, a kind, and its spec before and after. What both sides have must stay. */
const examples = [
  ['argo-rollouts', 'Rollout', pod(limit('2000m')), pod(limit('"2"'))],
  [
    'argo-rollouts-empty-values',
    'Rollout',
    `paused: false, replicas: 0, ${pod('args: []')}`,
    `paused: false, replicas: 0, ${pod('')}`,
  ],
  ['argocd-applications', 'Application', 'info: [], syncPolicy: {automated: {}}', 'syncPolicy: {automated: {}}'],
  ['cert-manager', 'Certificate', 'duration: 1h', 'duration: 1h0m0s'],
  [
    'cloudnative-pg',
    'Cluster',
    `storage: {size: 1024Mi}, ${limit('1000m')}, replica: {minApplyDelay: 8h}`,
    `storage: {size: 1024Mi}, ${limit('"1"')}, replica: {minApplyDelay: 8h0m0s}`,
  ],
  [
    'cloudnative-pg-empty-values',
    'Cluster',
    'managed: {roles: [{login: false, inherit: false}]}',
    'managed: {roles: [{inherit: false}]}',
  ],
  [
    'cloudnative-pg-defaults',
    'Cluster',
    'managed: {roles: [{inherit: false}]}',
    'managed: {roles: [{inherit: false, ensure: present, connectionLimit: -1}]}',
  ],
  [
    'crossplane-empty-values',
    'CompositeResourceDefinition',
    'connectionSecretKeys: [], versions: [{served: false}]',
    'versions: [{served: false}]',
  ],
  ['external-secrets', 'PushSecret', 'refreshInterval: 10m', 'refreshInterval: 10m0s'],
  ['keda', 'ScaledJob', `jobTargetRef: {${pod(limit('0.5'))}}`, `jobTargetRef: {${pod(limit('500m'))}}`],
  [
    'keda-empty-values',
    'ScaledObject',
    'minReplicaCount: 0, triggers: [{useCachedMetrics: false, metadata: {}}]',
    'minReplicaCount: 0, triggers: [{metadata: {}}]',
  ],
  [
    'kyverno-defaults',
    'Policy',
    'rules: [{validate: {}}, {skipBackgroundRequests: false}]',
    'rules: [{skipBackgroundRequests: true, validate: {allowExistingViolations: true}}, {skipBackgroundRequests: false}]',
  ],
  [
    'prometheus-operator',
    'PrometheusRule',
    'groups: [{rules: [{expr: 1, labels: {page: true, tier: 1}}]}]',
    'groups: [{rules: [{expr: 1, labels: {page: "true", tier: "1"}}]}]',
  ],
  [
    'prometheus-operator-defaults',
    'ServiceMonitor',
    'endpoints: [{relabelings: [{}, {action: drop}]}]',
    'endpoints: [{relabelings: [{action: replace}, {action: drop}]}]',
  ],
];

const manual = readFileSync(new URL('../../docs/configuration.md', import.meta.url), 'utf8');

test.each(readyMadeSets())('$name does what the manual lists it for', async ({ name, group, risk }) => {
  const [, kind, before, after] = examples.find(([set]) => set === name) ?? [];
  const object = (spec: string, inGroup = group) => `apiVersion: ${inGroup}/v1\nkind: ${kind}\nspec: {${spec}}`;
  const config = `enable: [${name}]`;
  expect(manual).toContain(`| \`${name}\``);
  expect(await objectsWith(config, object(before))).toEqual(objectsIn(object(after)));
  expect(await objectsWith(config, object(after))).toEqual(objectsIn(object(after)));
  expect(await objectsWith('', object(before))).toEqual(objectsIn(object(risk ? before : after)));
  expect(await objectsWith(config, object(before, 'example.com'))).toEqual(objectsIn(object(before, 'example.com')));
});
