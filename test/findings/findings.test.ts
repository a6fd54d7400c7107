import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findingNames } from '../../src/config/finding-names.ts';
import { explain } from '../../src/explain/explain.ts';
import { check } from '../../src/findings/check.ts';
import { diagnoses } from '../../src/findings/index.ts';
import { EACH, select } from '../../src/manifest/path.ts';
import { parseYaml } from '../../src/manifest/yaml.ts';
import { projectRoot } from '../support/run.ts';
import { examples } from './examples.ts';
import { application, findings, findingsAcross, type Loose, widget } from './objects.ts';

const page = readFileSync(join(projectRoot, 'docs/findings.md'), 'utf8');

test('every name has a diagnosis', () => {
  expect(diagnoses.map(({ name }) => name)).toEqual(findingNames);
});

describe.each(findingNames)('%s', (name) => {
  const { fires, misses } = examples[name];

  test('has a section in the docs, an example and a near miss', () => {
    expect(page).toContain(`\n### ${name}\n`);
    expect(Object.keys(fires)).not.toEqual([]);
    expect(Object.keys(misses)).not.toEqual([]);
  });

  test.each(Object.entries(fires))('fires on %s', (_, [applications, text]) => {
    const found = findingsAcross(name, ...applications);
    expect(found).toHaveLength(1);
    const { severity, path, message, remedy } = found[0];
    expect([severity, path, message, remedy.text, remedy.snippet].join('\n')).toContain(text);
    expect(findingsAcross(name, ...applications.map((each) => ({ ...each, isOn: (on) => on !== name })))).toEqual([]);
  });

  test.each(Object.entries(misses))('does not fire on %s', (_, applications) => {
    expect(findingsAcross(name, ...applications)).toEqual([]);
  });
});

test.each(['replicas-with-autoscaler', 'empty-secret', 'istio-failure-policy'] as const)(
  'the remedy for %s, pasted into the Application, ends the finding',
  (name) => {
    const [[before]] = Object.values(examples[name].fires)[0];
    const [{ remedy }] = findingsAcross(name, before);
    expect(findingsAcross(name, { ...before, ...(parseYaml(remedy.snippet, { file: '' }) as Loose) })).toEqual([]);
  },
);

test('a finding that is off for the first object of a kind is reported for the next', () => {
  const isOn = (_: string, object: Loose) => object.metadata.name !== 'one';
  expect(findings('missing-schema', [widget(), widget({}, { name: 'two' })], { isOn })).toMatchObject([{ index: 1 }]);
});

test('no value in any field of the examples makes check or explain throw', () => {
  const samples = Object.values(examples)
    .flatMap(({ fires }) => Object.values(fires))
    .map(([applications]) =>
      applications.flatMap(({ normalized }) => normalized.manifests.map((each) => each.rendered)),
    )
    .filter((objects) => JSON.stringify(objects).length < 10_000);
  const odd = fc.constantFrom(null, '', 0, true, [], {}, [null], [[]], { toString: 1 }, [{ toString: 1 }], 2n ** 60n);

  fc.assert(
    fc.property(
      fc.constantFrom(...samples),
      fc.nat(),
      fc.oneof(odd, fc.jsonValue({ maxDepth: 2 })),
      (sample, at, value) => {
        const objects: Loose[] = JSON.parse(JSON.stringify(sample));
        const paths = [2, 3, 4, 5, 6, 7, 8, 9]
          .flatMap((depth) => select(objects, Array(depth).fill(EACH)))
          .map(({ path }) => path)
          .filter((path) => path.length > 2 || !['apiVersion', 'kind', 'metadata'].includes(String(path[1])));
        const path = paths[at % paths.length];
        path.slice(0, -1).reduce((holder: Loose, key) => holder[key], objects)[String(path.at(-1))] = value;
        const applications = [application(objects, { apiVersions: ['v1', 'coordination.k8s.io/v1'] })];
        expect(check(applications).objectCount).toBe(objects.length);
        expect(explain(applications).objectCount).toBe(objects.length);
      },
    ),
    { seed: 5, numRuns: 4000 },
  );
}, 60_000);
