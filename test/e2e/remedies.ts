import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { parse } from 'yaml';
import { objectsIn } from '../support/cases.ts';
import { projectRoot } from '../support/files.ts';
import { outputOf } from '../support/program.ts';
import { diffOf } from './diagnosis.ts';
import { type Definition, givenApplication, onPlugin } from './fixture/application.ts';
import type { ArgoCd } from './fixture/argo-cd.ts';
import { givenRepository } from './fixture/repository.ts';

const reported = (file: string) => readFileSync(join(projectRoot, 'test/fixtures/reported', file), 'utf8');

export const remedyCrds = objectsIn(reported('ignored-list-item/crd.yaml'));

async function givenSynced(argo: ArgoCd, text: string, definition: Omit<Definition, 'source'>, fields = {}) {
  const repository = await givenRepository(argo, { 'object.yaml': text });
  const app = await givenApplication(argo, { ...definition, source: repository.source('.', fields) });
  await app.sync();
  return {
    app,
    async commit(files: Record<string, string>) {
      await repository.commit(files);
      await app.refresh('hard');
    },
    /** Argo CD's status, and beside it what `unflap diff` says. */
    async diagnose() {
      const { status } = (await app.currentStatus()).sync;
      const { applications, objects } = await diffOf(argo, app.name, repository.folder);
      return { status, ...applications[0], differences: objects.flatMap(({ differences }) => differences) };
    },
    /** Runs a printed kubectl command. */
    run(command: string) {
      const [, ...words] = command.match(/'[^']*'|\S+/g) ?? [];
      return outputOf(argo.cluster.kubectl(words.map((word) => word.replace(/^'|'$/g, ''))));
    },
  };
}

const SETTLED = { status: 'Synced', argoCd: 'synced', verdict: 'settles', differences: [] };
const UNDECIDED = { status: 'OutOfSync', argoCd: 'out-of-sync', verdict: 'needs-decision' };

/** Each test follows the remedy that `unflap diff` prints, and has Argo CD judge the result. */
export function remedyTests(argo: () => ArgoCd) {
  test.concurrent.for(['client', 'ssa'] as const)('a field behind a feature gate, in %s', async (mode, { expect }) => {
    const given = await givenSynced(
      argo(),
      reported('feature-gate/cache.yaml'),
      { name: `gate-${mode}`, mode },
      onPlugin,
    );
    const before = await given.diagnose();
    const reason = expect.stringContaining('the cluster dropped it');
    expect(before).toMatchObject({ ...UNDECIDED, differences: [{ class: 'stuck', reason }] });

    await given.commit({ '.unflap.yaml': before.remedies[0].text });
    await given.app.sync();
    expect(await given.diagnose()).toMatchObject(SETTLED);
  });

  test.concurrent('a change to the Recreate strategy under server-side apply', async ({ expect }) => {
    const given = await givenSynced(argo(), reported('recreate-strategy/before/web.yaml'), {
      name: 'recreate',
      mode: 'ssa',
    });
    await given.commit({ 'object.yaml': reported('recreate-strategy/after/web.yaml') });
    expect((await given.app.trySync()).phase).toBe('Failed');
    const { argoCd, differences } = await given.diagnose();
    expect([argoCd, differences[0].path]).toEqual(['sync-fails', 'spec.strategy.rollingUpdate']);

    await given.run(differences[0].remedies[0].text);
    await given.app.sync();
    expect(await given.diagnose()).toMatchObject(SETTLED);
  });

  test.concurrent.for(['client', 'ssa'] as const)('a key that left stringData, in %s', async (mode, { expect }) => {
    const [both, one] = ['before', 'after'].map((step) => reported(`string-data-key-removed/${step}/secret.yaml`));
    const name = `string-data-${mode}`;
    const given = await givenSynced(argo(), both, { name, mode }, onPlugin);
    const syncTo = async (files: Record<string, string>) => {
      await given.commit(files);
      await given.app.sync();
    };
    await syncTo({ 'object.yaml': one });
    const found = await given.diagnose();
    const differences = [{ path: 'data.retired', hidden: true }];
    expect(found).toMatchObject({ status: 'Synced', argoCd: 'synced', verdict: 'needs-decision', differences });

    await given.run(found.differences[0].remedies[1].text);
    expect(await given.diagnose()).toMatchObject(SETTLED);

    await syncTo({ 'object.yaml': both, '.unflap.yaml': found.remedies[0].text });
    await syncTo({ 'object.yaml': one });
    const { data } = await argo().cluster.call('GET', `/api/v1/namespaces/${name}/secrets/logins`);
    expect(data).toEqual({ current: btoa('example-one') });
  });

  test.concurrent('a field that another manager owns in a list item', async ({ expect }) => {
    const text = reported('ignored-list-item/database.yaml');
    const given = await givenSynced(argo(), text, { name: 'list-item' });
    const path = '/apis/db.example.com/v1/namespaces/list-item/databases/orders';
    const patch = [{ op: 'replace', path: '/spec/roles/0/owner', value: 'operator' }];
    const actAsOperator = () =>
      argo().cluster.call('PATCH', `${path}?fieldManager=operator`, patch, 'application/json-patch+json');
    await actAsOperator();
    const found = await given.diagnose();
    expect(found).toMatchObject({
      ...UNDECIDED,
      differences: [{ class: 'managed', path: 'spec.roles[name=one].owner' }],
    });

    await given.app.patch(parse(found.differences[0].remedies[0].text));
    expect(await given.diagnose()).toMatchObject(SETTLED);

    await given.commit({ 'object.yaml': text.replace('second-v2', 'second-v3') });
    expect(await given.diagnose()).toMatchObject({ status: 'OutOfSync', verdict: 'drift' });
    await given.app.sync();
    expect((await argo().cluster.call('GET', path)).spec.roles[1].owner).toBe('second-v3');

    await actAsOperator();
    await given.app.patch({ spec: { syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] } } });
    await given.commit({ 'object.yaml': text.replace('second-v2', 'second-v4') });
    await given.app.sync();
    const reason = expect.stringContaining('never reaches the cluster');
    expect(await given.diagnose()).toMatchObject({ ...UNDECIDED, differences: [{ class: 'stuck', reason }] });
  });

  test.concurrent.for([
    ['pointer', { jsonPointers: ['/spec/replicas'] }, 'synced'],
    ['manager', { managedFieldsManagers: ['autoscaler'] }, 'synced'],
    ['other-manager', { managedFieldsManagers: ['keda'] }, 'out-of-sync'],
    ['bad-jq', { jqPathExpressions: ['.spec['] }, 'diff-fails'],
  ] as const)('ignoreDifferences by %s', async ([kind, entry, argoCd], { expect }) => {
    const name = `ignore-${kind}`;
    const text = reported('recreate-strategy/before/web.yaml').replace('spec:', 'spec:\n  replicas: 2');
    const given = await givenSynced(argo(), text, { name });
    const path = `/apis/apps/v1/namespaces/${name}/deployments/web?fieldManager=autoscaler`;
    await argo().cluster.call('PATCH', path, { spec: { replicas: 5 } }, 'application/merge-patch+json');
    await given.app.patch({ spec: { ignoreDifferences: [{ group: 'apps', kind: 'Deploy*', ...entry }] } });
    const status = { synced: 'Synced', 'out-of-sync': 'OutOfSync', 'diff-fails': 'Unknown' }[argoCd];
    expect(await given.diagnose()).toMatchObject({ status, argoCd });
  });

  test.concurrent('an empty nodeSelector beside an unknown field', async ({ expect }) => {
    const text = readFileSync(
      join(projectRoot, 'test/fixtures/edges/misspelled-with-empty-selector/input.yaml'),
      'utf8',
    );
    const given = await givenSynced(argo(), text.replace(/ *hostPID.*\n/, '').replace('red', 'null'), {
      name: 'selector',
    });
    const differences = [{ class: 'noise', path: 'spec.template.spec.nodeSelector' }];
    expect(await given.diagnose()).toMatchObject({ status: 'OutOfSync', verdict: 'unflap-fixes', differences });
  });
}
