import fc from 'fast-check';
import { expect, test } from 'vitest';
import { valueAt } from '../../src/manifest/path.ts';
import type { KubeObject, Value } from '../../src/manifest/value.ts';
import { writeObjects } from '../../src/manifest/write.ts';
import { listRules } from '../../src/rules/index.ts';
import { createCatalog } from '../../src/schema/catalog.ts';
import { type ParentNode, pathOf, walk } from '../../src/schema/walk.ts';
import { cases, normalizeObjects, settle } from '../support/cases.ts';

const awkward = fc.constantFrom<Value>(
  null,
  null,
  '',
  0,
  false,
  [],
  {},
  '1024Mi',
  0.5,
  [null],
  [{}],
  { a: null },
  { a: { toString: 1 } },
  { name: 'A', value: '' },
);

/** A fixture with blanks, unknown fields and wrong types put into the places that its schema knows. */
const render = fc
  .tuple(fc.constantFrom(...cases), fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(), awkward), { maxLength: 8 }))
  .map(([{ input }, edits]) => {
    const objects = structuredClone(input);
    for (const [whichObject, whichStruct, whichField, value] of edits) {
      const object = objects[whichObject % objects.length];
      const root = { value: object, schema: createCatalog(objects).kindOf(object).schema };
      const structs: ParentNode[] = [root];
      walk(root, (node) =>
        node.schema?.type === 'struct' && node.value?.constructor === Object ? structs.push(node as ParentNode) : true,
      );
      const struct = structs[whichStruct % structs.length];
      const fixed = struct === root ? ['apiVersion', 'kind', 'metadata'] : [];
      const names = [...struct.schema.fields().keys(), 'unknown', 'constructor'].filter(
        (name) => !fixed.includes(name),
      );
      Object(valueAt(object, pathOf(struct)))[names[whichField % names.length]] = structuredClone(value);
    }
    return objects;
  });

const target = fc.record({
  kubeVersion: fc.constantFrom('1.29', '1.33', '1.36'),
  argocdVersion: fc.constantFrom('2.12', '3.5'),
});

function holds(title: string, property: (objects: KubeObject[], options: { kubeVersion: string }) => void) {
  test(title, () => fc.assert(fc.property(render, target, property), { seed: 1, numRuns: 1000 }));
}

holds('normalizing twice equals once, to the byte', (objects, options) => {
  const once = settle(objects, options);
  expect(writeObjects(settle(once, options), 'json')).toBe(writeObjects(once, 'json'));
});

holds('the recorded changes, replayed on the input, give the output', (objects, options) => {
  const copies = structuredClone(objects);
  for (const [index, { object, changes }] of normalizeObjects(objects, options).entries()) {
    for (const { path, before, after } of changes) {
      const [holder, key] = [Object(valueAt(copies[index], path.slice(0, -1))), path[path.length - 1]];
      expect(valueAt(copies[index], path)).toEqual(before);
      if (after === undefined) delete holder[key];
      else holder[key] = structuredClone(after);
    }
    expect(writeObjects([copies[index]], 'json')).toBe(writeObjects([object], 'json'));
  }
});

holds('with every rule off, nothing changes', (objects, options) => {
  const before = structuredClone(objects);
  expect(settle(objects, { ...options, disable: listRules().map(({ name }) => name) })).toEqual(before);
});
