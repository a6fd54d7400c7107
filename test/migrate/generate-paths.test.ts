import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { migrate } from '../../src/pipeline/migrate.ts';
import type { Files } from '../support/files.ts';
import { folderWith } from '../support/run.ts';
import { application, applicationSet, GIT } from './support.ts';

const PATHS = 'argocd.argoproj.io/manifest-generate-paths';
const chart = { 'fleet/apps/shop/Chart.yaml': 'name: shop' };
const kustomization = (text: string) => ({ 'fleet/apps/shop/kustomization.yaml': text });
const git = (fields: object = {}) => ({ repoURL: GIT, path: 'fleet/apps/shop', ...fields });

/** Also proves that a second run changes nothing, and that `--revert` gives the text back. */
async function migrated(text: string, files: Files, reverted = text) {
  const repo = folderWith(files);
  const file = join(folderWith({ 'app.yaml': text }), 'app.yaml');
  async function run(revert: boolean) {
    const { files, refusals } = await migrate([file], { repo, revert, render: false });
    expect(refusals).toEqual([]);
    writeFileSync(file, String(files[0]?.text));
    return readFileSync(file, 'utf8');
  }
  const result = await run(false);
  expect(await run(false)).toBe(result);
  expect(await run(true)).toBe(reverted);
  const object = parse(result);
  const { metadata, spec } = object.spec.template ?? object;
  return { folder: metadata.annotations?.[PATHS], spec };
}

test.each<[string, Files, object, string | undefined]>([
  ['a chart on its own', chart, { helm: { valueFiles: ['prod.yaml', 'https://example.com/a.yaml'] } }, '.'],
  [
    'an optional value file',
    chart,
    { helm: { valueFiles: ['../x.yaml'], ignoreMissingValueFiles: true } },
    '/fleet/apps',
  ],
  ['a glob', chart, { helm: { valueFiles: ['/fleet/*/shop/a.yaml'] } }, '/fleet'],
  ['a path that climbs out and back', chart, { helm: { valueFiles: ['../shop/a.yaml'] } }, '/fleet/apps'],
  ['a file at the root', chart, { helm: { fileParameters: [{ name: 'a', path: '/a.txt' }] } }, undefined],
  ['the revision', chart, { helm: { parameters: [{ name: 'tag', value: '$ARGOCD_APP_REVISION' }] } }, undefined],
  [
    'a local dependency',
    { 'fleet/apps/shop/Chart.yaml': 'dependencies: [{repository: "file://../../lib"}]' },
    {},
    '/fleet',
  ],
  ['a link that is never read', { ...chart, 'fleet/apps/shop/docs': { link: '../docs' } }, {}, '/fleet/apps'],
  ['CRDs', { ...chart, 'fleet/apps/shop/.unflap.yaml': 'crds: [/fleet/crds]' }, {}, '/fleet'],
  [
    "a base's base",
    { ...kustomization('resources: [../base]'), 'fleet/apps/base/kustomization.yaml': 'resources: [../../common]' },
    {},
    '/fleet',
  ],
  ['a remote base', kustomization('resources: [https://git.example.com/base]'), {}, '.'],
  [
    'a component',
    kustomization('{}'),
    { kustomize: { components: ['../ha'], ignoreMissingComponents: true } },
    '/fleet/apps',
  ],
  ['a chart home', kustomization('helmGlobals: {chartHome: ../../charts}\nhelmCharts: [{name: a}]'), {}, '/fleet'],
  ['a Jsonnet import', { 'fleet/apps/shop/a.jsonnet': "import '../a.libsonnet'" }, {}, '/fleet/apps'],
  [
    'a Jsonnet library',
    { 'fleet/apps/shop/a.jsonnet': '{}' },
    { directory: { jsonnet: { libs: ['fleet/lib'] } } },
    '/fleet',
  ],
  ['a path that is not in the checkout', {}, {}, undefined],
])('the folder for %s', async (_, files, fields, folder) => {
  expect((await migrated(application({ source: git(fields) }), files)).folder).toBe(folder);
});

test('several sources get one folder, and none beside another plugin', async () => {
  const files = { ...chart, 'fleet/extra/a.yaml': '' };
  const folderOf = async (first: object, second: object = {}) =>
    (await migrated(application({ sources: [git(first), git({ path: 'fleet/extra', ...second })] }), files)).folder;
  expect(await folderOf({})).toBe('.');
  expect(await folderOf({ helm: { valueFiles: ['../a.yaml'] } })).toBe('/fleet');
  expect(await folderOf({}, { plugin: { name: 'other' } })).toBeUndefined();
});

test("the user's own annotations stay, there and back", async () => {
  const folderWithOwn = async (annotations: object) =>
    (await migrated(application({ source: git() }, { annotations }), chart)).folder;
  expect(await folderWithOwn({ [PATHS]: '.;/shared' })).toBe('.;/shared');
  expect(await folderWithOwn({ team: 'retail' })).toBe('.');
});

test('an ApplicationSet is judged by every folder that it can stand for', async () => {
  const generators = [{ git: { repoURL: GIT, directories: [{ path: 'fleet/apps/*' }] } }];
  const folderOf = async (fields: object, files: Files = {}) =>
    (await migrated(applicationSet({ path: '{{.path.path}}', ...fields }, { generators }), { ...chart, ...files }))
      .folder;
  expect(await folderOf({})).toBe('.');
  expect(await folderOf({}, { 'fleet/apps/web/kustomization.yaml': 'resources: [../../base]' })).toBe('/fleet');
  expect(await folderOf({ helm: { valueFiles: ['/fleet/{{.path.basename}}/a.yaml'] } })).toBe('/fleet');
  expect(await folderOf({ helm: { valueFiles: ['{{.path.basename}}'] } })).toBeUndefined();
});

test.each<[string[], Files, string]>([
  [['prod/redis/a.yaml'], { 'prod/redis/a.yaml': '' }, 'prod/redis'],
  [['prod/redis/a.yaml', 'prod/b.yaml'], { 'prod/redis/a.yaml': '' }, 'prod'],
  [['prod/optional/a.yaml'], { 'prod/b.yaml': '' }, 'prod'],
  [['2024/a.yaml'], { '2024/a.yaml': '' }, '.'],
  [['prod/redis/a.yaml'], { 'prod/redis/a.yaml': '', 'prod/redis/.argocd-source.yaml': 'helm: {}' }, 'prod'],
  [['prod/a.yaml', 'b.yaml'], { 'prod/a.yaml': '' }, '.'],
])('a pulled chart with the values %j gets a smaller path', async (names, files, path) => {
  for (const ref of ['values', 'fleet']) {
    const helm = { valueFiles: names.map((name) => `$${ref}/${name}`) };
    const sources = [
      { repoURL: 'https://charts.example.com', chart: 'redis', targetRevision: '1.0.0', helm },
      { repoURL: GIT, targetRevision: 'main', ref },
    ];
    const { folder, spec } = await migrated(application({ sources }), files);
    expect([spec.sources[0].path, folder]).toEqual([path, path === '.' ? undefined : '.']);
  }
});

test('JSON is edited as JSON, on one line too', async () => {
  const object = parse(application({ source: git({ helm: { valueFiles: ['a.yaml'] } }) }));
  const compact = JSON.stringify(object);
  expect((await migrated(JSON.stringify(object, null, 2), chart)).folder).toBe('.');
  const { folder, spec } = await migrated(compact, chart, compact.replace('"helm":', '"helm": '));
  expect([folder, spec.source.plugin.name]).toEqual(['.', 'unflap']);
});
