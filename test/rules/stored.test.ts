import { afterAll, beforeAll, describe, test } from 'vitest';
import { identify } from '../../src/manifest/identity.ts';
import { type Path, valueAt } from '../../src/manifest/path.ts';
import type { KubeObject, Value } from '../../src/manifest/value.ts';
import { createCatalog } from '../../src/schema/catalog.ts';
import { type ApplyMode, comparable, sandbox, statedExceptions, without } from '../support/apply.ts';
import { cases, normalizeObjects } from '../support/cases.ts';
import { type Cluster, clusterTools, startCluster } from '../support/cluster.ts';
import { describeWith } from '../support/needs.ts';

/** Mistakes that must stay visible. Server-side apply refuses them, before and after. */
const MISTAKES = /^(duplicate-|misspelled-field-with-value|misspelled-with-empty-|field-in-wrong-case)/;
/** Inputs that server-side apply refuses, and whose output it takes. */
const REPAIRED = ['custom-nulls', 'custom-atomic-map', 'misspelled-null-field', 'exported-object'];
/** Its blanks are filled and immutable, so every sync after the first fails, with the input too. */
const IMMUTABLE = 'job-blank-labels';

const POD_TEMPLATES_AND_DATA = [
  ['spec', 'template'],
  ['spec', 'jobTemplate'],
  ['spec', 'volumeClaimTemplates'],
  ['spec', 'clusterIP'],
  ['spec', 'ports'],
  ['spec', 'versions'],
  ['data'],
];

/** The values that server-side apply replaces whole and that Argo CD compares without their defaults. */
function replacedWhole(value: Value, isCustom: boolean, path: Path = []): Path[] {
  if (typeof value !== 'object' || value === null) return [];
  const isWhole = ['volumeClaimTemplates', 'resourceFieldRef', 'versions'].includes(String(path.at(-1)));
  if (isWhole || (isCustom && Array.isArray(value))) return [path];
  return Object.entries(value).flatMap(([key, item]) =>
    replacedWhole(item, isCustom, [...path, Array.isArray(value) ? Number(key) : key]),
  );
}

for (const version of ['1.33', '1.34'] as const) {
  describeWith(clusterTools(version), `stored by Kubernetes ${version}`, () => {
    let cluster: Cluster;
    beforeAll(async () => {
      cluster = await startCluster(version);
    });
    afterAll(() => cluster?.stop());

    const applicable = cases.filter(({ name }) => name !== 'custom-without-schema');
    const modes: ApplyMode[] = ['client-side', 'server-side'];

    describe.concurrent.each(modes)('with %s apply', (mode) => {
      test.for(applicable)('$name', async ({ name, input, controllerPatches }, { expect }) => {
        const manifests = normalizeObjects(input, { kubeVersion: version });
        const output = manifests.map(({ object }) => object);
        const [fresh, running] = [await sandbox(cluster, mode), await sandbox(cluster, mode)];
        if (mode === 'server-side' && MISTAKES.test(name)) {
          return expect(fresh.apply(output)).rejects.toThrow(/duplicate entries|not declared in schema/);
        }

        const storedOutput = await fresh.apply(output);
        for (const [index, object] of output.entries()) {
          for (const path of replacedWhole(object, createCatalog([]).kindOf(object).source !== 'built-in')) {
            expect(valueAt(storedOutput[index], path), 'stored as written').toEqual(valueAt(object, path));
          }
        }
        if (mode === 'server-side' && REPAIRED.includes(name)) return expect(running.apply(input)).rejects.toThrow();

        const live = await running.apply(input);
        const meaning = (objects: KubeObject[]) =>
          objects.map((object, index) => comparable(object, statedExceptions(manifests[index])));
        expect(meaning(storedOutput), 'means the same').toEqual(meaning(live));

        for (const { kind, name: target, patch } of controllerPatches) {
          const index = input.findIndex((object) => object.kind === kind && identify(object).name === target);
          live[index] = await running.patch(input[index], patch);
        }
        if (name === IMMUTABLE) await expect(running.apply(input)).rejects.toThrow(/immutable/);
        if (name === IMMUTABLE && mode === 'server-side') return;
        const hasFilledBlank = name === IMMUTABLE || name === 'secret-filled-later';
        if (hasFilledBlank && mode === 'client-side') await running.setLastApplied(output);

        const switched = await running.apply(output);
        const kept = (objects: KubeObject[]) =>
          objects.map((object, index) =>
            POD_TEMPLATES_AND_DATA.map((path) => valueAt(without(object, statedExceptions(manifests[index])), path)),
          );
        expect(kept(switched), 'switching keeps pod templates and data').toEqual(kept(live));
      });
    });
  });
}
