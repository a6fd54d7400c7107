import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatPath } from '../../src/manifest/path.ts';
import { toYaml } from '../../src/manifest/write.ts';
import { parseYaml } from '../../src/manifest/yaml.ts';
import { yamlLines } from '../../src/page/lines.ts';
import { sideBySide } from '../../src/page/rows.ts';
import { anyValue, sample } from '../support/arbitrary.ts';

it('writes lines that read back as the object', () => {
  const property = fc.property(anyValue, (value) => {
    const text = yamlLines(sample(value)).map((line) => `${line.text}\n`);
    const read = (yaml: string) => parseYaml(yaml, { file: 'test' });
    expect(read(text.join(''))).toEqual(read(toYaml(sample(value))));
  });
  fc.assert(property, { seed: 6, numRuns: 2000 });
});

it('gives each line its path', () => {
  expect(yamlLines({ a: [{ b: 'x\ny', c: [] }] }).map(({ text, path }) => [text, formatPath(path)])).toEqual([
    ['a:', 'a'],
    ['  - b: |-', 'a[0].b'],
    ['      x', 'a[0].b'],
    ['      y', 'a[0].b'],
    ['    c: []', 'a[0].c'],
  ]);
});

it('shows every line of both sides once, in order, and folds no change', () => {
  const property = fc.property(anyValue, anyValue, (before, after) => {
    const [left, right] = [yamlLines(sample(before)), yamlLines(sample(after))];
    const regions = sideBySide(left, right, []);
    const rows = regions.flatMap((region) => region.rows);
    expect(rows.flatMap((row) => row.left ?? [])).toEqual(left);
    expect(rows.flatMap((row) => row.right ?? [])).toEqual(right);
    expect(rows.filter((row) => !row.isChanged && row.left?.text !== row.right?.text)).toEqual([]);
    expect(regions.filter(({ isFolded, rows }) => isFolded && rows.some((row) => row.isChanged))).toEqual([]);
  });
  fc.assert(property, { seed: 6, numRuns: 500 });
});

it('labels each change at its own line, among lines that look alike', () => {
  const env = Array.from({ length: 20 }, (_, index) => ({ name: `V${index}`, value: '' }));
  const after = env.map((entry, index) => (index === 2 || index === 17 ? { name: entry.name } : entry));
  const labels = [2, 17].map((index) => ({ path: ['env', index, 'value'] }));
  const regions = sideBySide(yamlLines({ env }), yamlLines({ env: after }), labels);
  const labelled = regions.flatMap(({ rows }) => rows).filter((row) => row.labels.length > 0);
  expect(labelled).toMatchObject(labels.map((label) => ({ left: label, right: undefined, labels: [label] })));
  expect(regions.map(({ isFolded }) => isFolded)).toEqual([false, false, true, false, false]);
});

it('labels neighbouring changes together', () => {
  const labels = [{ path: ['b'] }, { path: ['c'] }];
  const [{ rows }] = sideBySide(yamlLines({ a: 1, d: 4 }), yamlLines({ a: 1, b: 2, c: 3, d: 4 }), labels);
  expect(rows.map((row) => row.labels)).toEqual([[], [], labels, []]);
});

it('still shows both sides when there are too many edits to align', () => {
  const side = (prefix: string) => yamlLines(Array.from({ length: 3000 }, (_, index) => prefix + index));
  const [region] = sideBySide(side('a'), side('b'), []);
  expect(region.rows.filter(({ left, right, isChanged }) => left && right && isChanged)).toHaveLength(3000);
});
