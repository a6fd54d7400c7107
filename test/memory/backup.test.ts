import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findOrphans } from '../../src/memory/admin/prune.ts';
import { directoryStore } from '../../src/memory/stores/directory.ts';
import { Ledger } from '../../src/memory/stores/ledger.ts';
import { emptyRecord } from '../../src/memory/stores/record.ts';
import { folderWith, outputOf, projectRoot, unflap } from '../support/run.ts';

const identityOf = (app: string) => ({ app, namespace: 'prod', chart: 'db', release: 'db' });
const owner = { project: 'default', repo: 'repo' };
const ledgerOf = (folder: string, app: string) => new Ledger(directoryStore(folder), identityOf(app));
const put = (folder: string, app: string, fields = {}) =>
  ledgerOf(folder, app).update(() => ({ ...emptyRecord({ identity: identityOf(app), owner }), ...fields }));
const state = (folder: string, args: string[], input?: string) =>
  unflap(['state', '--state-dir', folder, ...args], { input });

test('a restore fills what is missing, damaged or unused, and replaces a sound record only when told to', async () => {
  const folder = folderWith();
  const apps = ['missing', 'damaged', 'provisional', 'newer', 'same'];
  for (const app of apps) await put(folder, app, { salt: 'saved' });
  const backup = await outputOf(state(folder, ['backup', '-']));
  await ledgerOf(folder, 'missing').erase();
  writeFileSync(join(ledgerOf(folder, 'damaged').location, '1'), 'torn');
  await put(folder, 'provisional', { owner: { ...owner, isProvisional: true } });
  for (const app of ['newer', 'later']) await put(folder, app, { salt: 'own' });
  const salts = () =>
    Promise.all([...apps, 'later'].map(async (app) => (await ledgerOf(folder, app).read()).record?.salt));

  expect(await outputOf(state(folder, ['restore', '-'], backup))).toContain('different record of Application "newer"');
  expect(await salts()).toEqual(['saved', 'saved', 'saved', 'own', 'saved', 'own']);
  await outputOf(state(folder, ['restore', '-', 'newer', '--overwrite'], backup));
  expect(await salts()).toEqual(['saved', 'saved', 'saved', 'saved', 'saved', 'own']);
});

test('a record in format 1 comes back with its parts', async () => {
  const [folder, restored] = [folderWith(), folderWith()];
  cpSync(join(projectRoot, 'test/fixtures/state-format-1/state'), folder, { recursive: true });
  const [list, backup] = [await state(folder, ['list', '-o', 'json']), await outputOf(state(folder, ['backup', '-']))];
  rmSync(folder, { recursive: true });
  await outputOf(state(restored, ['restore', '-'], backup));
  expect(await state(restored, ['list', '-o', 'json'])).toEqual(list);
  expect(JSON.parse(list.stdout).identities).toHaveLength(1);
});

test('an empty store does not replace a backup, and half a backup is not restored', async () => {
  const [folder, empty] = [folderWith(), folderWith()];
  await put(folder, 'shop');
  const half = (await outputOf(state(folder, ['backup', '-']))).slice(0, -20);
  expect(await state(empty, ['backup', join(empty, 'backup')])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('nothing'),
  });
  expect(await state(empty, ['restore', '-'], half)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not a whole backup'),
  });
  expect(readdirSync(empty)).toEqual([]);
});

test('a record is an orphan once no Application has its name, unless its Application is about to be renamed to that', async () => {
  const folder = folderWith();
  await put(folder, 'running', { isForgotten: true });
  await put(folder, 'deleted');
  await put(folder, 'forgotten', { isForgotten: true });
  await put(folder, 'validated', { owner: { ...owner, isProvisional: true } });
  await put(folder, 'old', { movedTo: identityOf('new') });
  await put(folder, 'new');
  const orphansBeside = async (...names: string[]) =>
    (await findOrphans(directoryStore(folder), {}, async () => names)).orphans.map(({ identity }) => identity.app);
  expect(await orphansBeside('running', 'old')).toEqual(['deleted', 'forgotten', 'validated']);
  expect(await orphansBeside('running', 'new')).toEqual(['deleted', 'forgotten', 'old', 'validated']);
});
