import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { readParameters } from '../../src/argocd/parameters.ts';
import { applicationSources, readApplications } from '../../src/sources/application.ts';
import { readOperand } from '../../src/support/files.ts';
import { folderWith } from '../support/run.ts';
import { application, applicationSet, GIT, migrate, plugin } from './support.ts';

function read(text: string, files = {}) {
  const root = folderWith({ 'app.yaml': text, ...files });
  return readApplications([readOperand(join(root, 'app.yaml'))], 'app.yaml')
    .flatMap((found) => applicationSources(found, root))
    .map(({ parameters, spec: _, ...entry }) => ({
      ...entry,
      ...readParameters(parameters).options,
    }));
}

afterEach(() => {
  vi.unstubAllEnvs();
});

const source = { repoURL: GIT, path: 'app', targetRevision: 'main' };
const redis = { repoURL: 'https://charts.example.com', chart: 'redis', targetRevision: '1.0.0' };
const chart = { repoURL: redis.repoURL, name: 'redis', version: '1.0.0' };

test.each([
  [
    'a source in Git',
    { project: 'team', source: { ...source, kustomize: { namePrefix: 'a-' } } },
    [{ ...source, name: 'shop', namespace: 'retail', project: 'team', kustomize: { namePrefix: 'a-' } }],
  ],
  [
    'a Helm repository',
    { source: { ...redis, helm: { valueFiles: ['ha.yaml'] } } },
    [{ repoURL: redis.repoURL, project: 'default', chart, helm: { valueFiles: ['$chart/ha.yaml'] } }],
  ],
  [
    'a chart with values in Git, beside another source',
    { sources: [{ ...redis, helm: { valueFiles: ['$git/redis.yaml'] } }, { repoURL: GIT, ref: 'git' }, source] },
    [{ repoURL: GIT, path: '.', chart, helm: { valueFiles: ['/redis.yaml'] } }, source],
  ],
])('reads %s, native or migrated', (_, spec, expected) => {
  expect(read(application(spec))).toMatchObject(expected);
  expect(read(migrate(application(spec)))).toMatchObject(expected);
});

test('reads each Application in a file, and names it as Argo CD does', () => {
  const text = ['argocd', 'openshift-gitops', 'team']
    .map((namespace) => application({ source }, { namespace }))
    .join('---\n');
  expect(read(text).map(({ name }) => name)).toEqual(['shop', 'shop', 'team_shop']);
  vi.stubEnv('ARGOCD_NAMESPACE', 'team');
  expect(read(text).map(({ name }) => name)).toEqual(['argocd_shop', 'openshift-gitops_shop', 'shop']);
});

test("merges the override files in, the Application's own last", () => {
  const helm = { releaseName: 'a', namespace: 'a', kubeVersion: '1.30', valueFiles: ['a.yaml'] };
  const [entry] = read(application({ source: { ...source, helm } }), {
    'app/.argocd-source.yaml': 'path: elsewhere\nhelm: {releaseName: b, namespace: b, kubeVersion: null}',
    'app/.argocd-source-shop.yaml': 'helm: {namespace: c, valueFiles: [c.yaml]}',
    'app/.argocd-source-web.yaml': 'helm: {namespace: d}',
  });
  expect(entry?.path).toBe('app');
  expect(entry?.helm).toEqual({ releaseName: 'b', namespace: 'c', valueFiles: ['c.yaml'], parameters: [] });
});

test.each([
  ['an ApplicationSet', applicationSet({}), {}, 'argocd appset generate'],
  ['no source', application({}), {}, 'app.yaml:1: Application shop: no source has a path'],
  ['another plugin', application({ source: { ...source, plugin: { name: 'vault' } } }), {}, 'another plugin'],
  ['a path outside', application({ source: { path: '../other' } }), {}, 'outside the repository'],
  [
    'native options laid over the plugin',
    application({ source: { ...source, plugin: plugin() } }),
    { 'app/.argocd-source.yaml': 'helm: {}' },
    'both plugin and helm',
  ],
])('refuses %s', (_, text, files, reason) => {
  expect(() => read(text, files)).toThrow(reason);
});
