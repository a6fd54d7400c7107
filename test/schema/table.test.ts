import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { formatPath, valueAt } from '../../src/manifest/path.ts';
import { isFields, isZero, type KubeObject } from '../../src/manifest/value.ts';
import { omitsZero } from '../../src/rules/stored-form.ts';
import { createCatalog } from '../../src/schema/catalog.ts';
import { existsIn, type Schema } from '../../src/schema/model.ts';
import { canonicalQuantity } from '../../src/schema/quantity.ts';
import { type ParentNode, pathOf, walk } from '../../src/schema/walk.ts';
import { cases } from '../support/cases.ts';
import { type Cluster, clusterTools, startCluster } from '../support/cluster.ts';
import { describeWith } from '../support/needs.ts';

const ZEROS = { string: '', bytes: '', integer: 0, boolean: false, list: [], map: {} };
const OPENAPI_TYPES = { bytes: 'string', time: 'string', list: 'array', map: 'object', struct: 'object' };

for (const version of ['1.33', '1.34'] as const) {
  describeWith(clusterTools(version), `the built-in table against Kubernetes ${version}`, () => {
    const catalog = createCatalog([], { kubeVersion: version });
    const fieldsOf = (schema: Schema) => [...schema.fields()].filter(([, field]) => existsIn(field, catalog.kubeMinor));
    const prefixOf = (apiVersion: string) => (apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`);
    let cluster: Cluster;
    beforeAll(async () => {
      cluster = await startCluster(version);
    });
    afterAll(() => cluster?.stop());

    const resourcesOf = async (apiVersion: string) =>
      (await cluster.request('GET', prefixOf(apiVersion))).body.resources.filter(({ name }) => !name.includes('/'));

    test('has every served kind, with the scope, fields, types and list semantics of its OpenAPI', async () => {
      const groups = (await cluster.request('GET', '/apis')).body.groups;
      const apiVersions = ['v1', ...groups.flatMap(({ versions }) => versions.map(({ groupVersion }) => groupVersion))];
      const compared = new Set<string>();

      for (const apiVersion of apiVersions) {
        const { schemas } = (await cluster.request('GET', `/openapi/v3${prefixOf(apiVersion)}`)).body.components;
        const compare = (schema: Schema, node, where: string) => {
          const reference = (node.allOf?.[0] ?? node).$ref?.split('/').at(-1);
          const theirs = { ...schemas[reference], ...node };
          if (['any', 'quantity', 'int-or-string'].includes(schema.type) || schema.loose) return;
          expect(OPENAPI_TYPES[schema.type] ?? schema.type, where).toBe(theirs.type);
          expect(schema.keys, where).toEqual(theirs['x-kubernetes-list-map-keys']);
          const semantics = theirs['x-kubernetes-list-type'] ?? theirs['x-kubernetes-map-type'];
          if (semantics && schema.type !== 'bytes' && !where.endsWith('[]'))
            expect(schema.atomic, where).toBe(semantics === 'atomic');
          if (schema.items) compare(schema.items, theirs.items ?? theirs.additionalProperties, `${where}[]`);
          if (schema.type !== 'struct' || compared.has(reference)) return;
          compared.add(reference);
          expect(
            fieldsOf(schema)
              .map(([name]) => name)
              .sort(),
            where,
          ).toEqual(Object.keys(theirs.properties ?? {}).sort());
          for (const [name, field] of fieldsOf(schema)) compare(field, theirs.properties[name], `${where}.${name}`);
        };
        for (const { kind, namespaced } of await resourcesOf(apiVersion)) {
          const known = catalog.kindOf({ apiVersion, kind });
          expect([known.source, known.namespaced], kind).toEqual(['built-in', namespaced]);
          const $ref = Object.keys(schemas).find((name) => name.endsWith(`.${apiVersion.split('/').at(-1)}.${kind}`));
          compare(known.schema, { $ref }, kind);
        }
      }
      expect(compared.size).toBeGreaterThan(350);
    });

    test('knows which zero values the server omits, and which fields it always writes', async () => {
      const objects = cases
        .flatMap(({ settled }) => settled(version))
        .filter((object) => catalog.kindOf(object).source === 'built-in');
      const tried = new Set<string>();
      const seen = { omitted: 0, kept: 0, pointersDropped: [] as string[] };

      for (const object of objects) {
        const { name, namespaced } = (await resourcesOf(object.apiVersion)).find(({ kind }) => kind === object.kind);
        const url = `${prefixOf(object.apiVersion)}${namespaced ? '/namespaces/default' : ''}/${name}?dryRun=All`;
        const create = async (body: KubeObject) => {
          const answer = await cluster.request('POST', url, body);
          return answer.status === 201 ? answer.body : undefined;
        };
        const stored = await create(object);
        const root = { value: object, schema: catalog.kindOf(object).schema };
        const structs: ParentNode[] = [root];
        walk(root, (node) => (node.schema?.name && isFields(node.value) ? structs.push(node as ParentNode) : true));

        for (const struct of structs) {
          for (const [key, field] of fieldsOf(struct.schema)) {
            const label = `${struct.schema.name}.${key}`;
            const path = [...pathOf(struct), key];
            if (tried.has(label) || valueAt(object, path) !== undefined) continue;
            tried.add(label);
            if (!field.omitEmpty) expect(valueAt(stored, path), `${label} is always written`).toBeDefined();
            if (!field.omitEmpty || !(field.type in ZEROS)) continue;

            const blanked = structuredClone(object);
            Object(valueAt(blanked, pathOf(struct)))[key] = ZEROS[field.type];
            const answer = await create(blanked);
            if (!answer) continue; // Validation refuses this zero.
            const value = valueAt(answer, path);
            if (omitsZero(field)) expect(value !== undefined && isZero(value), formatPath(path)).toBe(false);
            if (value === undefined && !omitsZero(field)) seen.pointersDropped.push(label);
            else seen[omitsZero(field) ? 'omitted' : 'kept']++;
          }
        }
      }
      // The server clears the first on create, and feature gates drop the others.
      const dropped = ['ObjectMeta.deletionGracePeriodSeconds', 'PodSpec.hostnameOverride', 'Container.restartPolicy'];
      expect(dropped).toEqual(expect.arrayContaining(seen.pointersDropped));
      expect(seen.omitted).toBeGreaterThan(100);
      expect(seen.kept).toBeGreaterThan(40);
    });

    test('quantities take the form that the server stores', async () => {
      const number = fc.stringMatching(/^\+?0?[0-9]{1,6}(000|024)?(\.[0-9]{0,4}(00)?)?$/);
      const suffix = fc.constantFrom('', '', 'n', 'u', 'm', 'k', 'M', 'G', 'Ki', 'Mi', 'Gi', 'e3', 'E2', 'e-4', 'e+6');
      const texts = fc.sample(fc.tuple(number, suffix), { seed: 7, numRuns: 1500 }).map((parts) => parts.join(''));
      texts.push(
        '.5',
        '0',
        '0Gi',
        '1024Mi',
        '1023Mi',
        '0.5Ki',
        '1.5Ti',
        '7Ei',
        '2P',
        '1E',
        '12e9',
        '100Pi',
        '0.0000000001',
      );
      const containers = texts.map((text, index) => ({
        name: `c${index}`,
        image: 'x',
        resources: { limits: { memory: text } },
      }));
      const volumes = texts.map((text, index) => ({ name: `v${index}`, emptyDir: { sizeLimit: text } }));
      const template = { metadata: { name: 'quantities' }, template: { spec: { containers, volumes } } };
      const { body } = await cluster.request('POST', '/api/v1/namespaces/default/podtemplates', template);

      const stored = body.template.spec;
      expect(texts.map((text) => [text, canonicalQuantity(text, true), canonicalQuantity(text)])).toEqual(
        texts.map((text, at) => [
          text,
          stored.containers[at].resources.limits.memory,
          stored.volumes[at].emptyDir.sizeLimit,
        ]),
      );
    });
  });
}
