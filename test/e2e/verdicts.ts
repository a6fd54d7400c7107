import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ARGO_CD_STATUSES, type ObjectDiff } from '../../src/diff/report.ts';
import type { ScanReport } from '../../src/fleet/scan.ts';
import { cases as allCases } from '../support/cases.ts';
import { projectRoot } from '../support/files.ts';
import { diffOf } from './diagnosis.ts';
import { application, type DiffMode, diffModes, givenApplication, type Json, onPlugin } from './fixture/application.ts';
import type { ArgoCd } from './fixture/argo-cd.ts';
import { pathOf } from './fixture/live.ts';
import { givenRepository } from './fixture/repository.ts';

export type Side = 'native' | 'plugin';
type Case = (typeof allCases)[number];

const columns = (['native', 'plugin'] as const).flatMap((side) => diffModes.map((mode) => `${side} ${mode}`));
const rows = readFileSync(join(projectRoot, 'test/fixtures/cases/verdicts.tsv'), 'utf8').trim().split('\n').slice(1);
const recorded = new Map(rows.map((row) => row.split('\t')).map(([name, ...verdicts]) => [name, verdicts]));

/** A custom resource with no CRD cannot be synced, so its case has no verdict. */
const cases = allCases.filter(({ name }) => recorded.has(name) && !recorded.get(name)?.includes('not-run'));

export const recordedVerdicts = (side: Side, mode: DiffMode): Record<string, string> =>
  Object.fromEntries(cases.map(({ name }) => [name, recorded.get(name)[columns.indexOf(`${side} ${mode}`)]]));

const isCrd = ({ kind }: Json) => kind === 'CustomResourceDefinition';

/**
 * The CRDs that are there only to give a case's custom resource its schema. Argo CD reloads every schema of the
 * cluster when a CRD changes, so they are installed before it starts. The plugin sees them, and the sync skips them.
 */
export const schemaCrds = cases.flatMap(({ input }) => (input.length > 1 ? input.filter(isCrd) : []));

/** A copy that shares no cluster-scoped name with another Application's. */
function copyFor(app: string, object: Json) {
  const withMetadata = (fields: object) => ({ ...object, metadata: { ...object.metadata, ...fields } });
  if (schemaCrds.includes(object)) return withMetadata({ annotations: { 'argocd.argoproj.io/hook': 'Skip' } });
  if (isCrd(object) || object.kind === 'APIService') {
    return JSON.parse(JSON.stringify(object).replaceAll('example.com', `${app}.example.com`));
  }
  return /^ClusterRole$|WebhookConfiguration$/.test(object.kind)
    ? withMetadata({ name: `${object.metadata.name}-${app}` })
    : object;
}

/** The cases for which a diagnosis does not give Argo CD's verdict. */
function disagreements(objects: readonly ObjectDiff[], verdicts: string[][]) {
  return verdicts.flatMap(([one, verdict]) => {
    const own = objects.filter(({ origin }) => origin.file.replace(/^.*\/|-\d+\.json$/g, '') === one);
    const predicted = ARGO_CD_STATUSES.findLast((each) => own.some(({ argoCd }) => argoCd === each));
    const found = own.flatMap(({ differences }) => differences).map((each) => `${each.class} ${each.path}`);
    return predicted === verdict ? [] : [`${one} is ${verdict}, not ${predicted}: ${found.join('; ')}`];
  });
}

/** Syncs the cases twice, as one Application, and gives Argo CD's verdict on each by its name. `unflap diff` must agree. */
async function judgeTogether(argo: ArgoCd, name: string, group: Case[], side: Side, mode: DiffMode) {
  const objectsOf = ({ input }: Case) =>
    input.filter((object) => !schemaCrds.includes(object)).map((object) => copyFor(name, object));
  const files = group.flatMap((one) =>
    one.input.map((object, index) => [`${one.name}-${index}.json`, JSON.stringify(copyFor(name, object))]),
  );
  const repository = await givenRepository(argo, Object.fromEntries(files));
  const source = repository.source('.', side === 'plugin' ? onPlugin : {});
  const app = await givenApplication(argo, { name, source, mode });
  const forAll = (verdict: string) => agreed(group.map((one) => [one.name, verdict]));

  async function agreed(verdicts: string[][]) {
    expect(disagreements((await diffOf(argo, name, repository.folder)).objects, verdicts), name).toEqual([]);
    return verdicts;
  }

  async function actAsControllers({ input, controllerPatches }: Case) {
    for (const { kind, name: target, patch } of controllerPatches) {
      const object = input.find((object: Json) => object.kind === kind && object.metadata.name === target);
      const path = await pathOf(argo.cluster, copyFor(name, object), name);
      await argo.cluster.call('PATCH', path, patch, 'application/json-patch+json');
    }
  }

  let status: Json;
  for (let round = 0; round < 2; round++) {
    const { phase } = await app.trySync();
    // A sync also ends in an error when the comparison that it starts with fails.
    if (phase !== 'Succeeded')
      return forAll((await app.refresh()).sync.status === 'Unknown' ? 'diff-fails' : 'sync-fails');
    await Promise.all(group.map(actAsControllers));
    status = await app.currentStatus();
    if (status.sync.status === 'Unknown') return forAll('diff-fails');
  }

  const isSynced = ({ kind, metadata }: Json) =>
    status.resources.find((resource: Json) => resource.kind === kind && resource.name === metadata.name).status ===
    'Synced';
  return agreed(group.map((one) => [one.name, objectsOf(one).every(isSynced) ? 'synced' : 'out-of-sync']));
}

/** Argo CD's verdict on each case of `expected`. One that is to fail would fail others, so it gets its own Application. */
export async function judge(argo: ArgoCd, side: Side, mode: DiffMode, expected: Record<string, string>) {
  const chosen = cases.filter(({ name }) => name in expected);
  const fails = ({ name }: Case) => expected[name].endsWith('-fails');

  const names: string[] = [];

  async function judgeAs(name: string, group: Case[]) {
    names.push(name);
    const verdicts = await judgeTogether(argo, name, group, side, mode);
    const isAsExpected = verdicts.every(([one, verdict]) => expected[one] === verdict);
    if (!isAsExpected) console.error(`${name}\n${await application(argo, name).explain()}`);
    return verdicts;
  }

  const verdicts = await Promise.all([
    judgeAs(
      `${side}-${mode}`,
      chosen.filter((one) => !fails(one)),
    ),
    ...chosen.filter(fails).map((one) => judgeAs(`${side}-${mode}-${one.name}`, [one])),
  ]);
  const { applications }: ScanReport = JSON.parse((await argo.unflap(['scan', ...names, '-o', 'json'])).stdout);
  const scanned = applications.flatMap(({ diff }) => diff?.objects ?? []);
  expect(disagreements(scanned, verdicts.flat()), 'unflap scan').toEqual([]);
  return Object.fromEntries(verdicts.flat());
}
