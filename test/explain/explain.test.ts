import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DIFF_MODES } from '../../src/argocd/diff-mode.ts';
import { formatExplanation } from '../../src/cli/text/explain.ts';
import { explain } from '../../src/explain/explain.ts';
import { application, type Context, configMap, deployment, type Loose } from '../findings/objects.ts';
import { cases } from '../support/cases.ts';

const explained = (pod: Loose, context?: Context) =>
  explain([application([configMap(), deployment({ pod })], context)]);

test('lists each change with its rule and reason, and leaves out the objects without one', () => {
  const { objectCount, objects } = explained({ overhead: { cpu: '2000m' }, volumes: null });
  expect(objectCount).toBe(2);
  expect(objects).toEqual([
    {
      object: { group: 'apps', kind: 'Deployment', name: 'web' },
      index: 1,
      origin: { file: '1.yaml' },
      causes: [],
      generated: [],
      changes: [
        {
          path: 'spec.template.spec.volumes',
          before: null,
          rule: 'nulls',
          reason: expect.stringContaining('null'),
          modes: [],
          matters: false,
        },
        {
          path: 'spec.template.spec.overhead.cpu',
          before: '2000m',
          after: '2',
          rule: 'quantities',
          reason: expect.stringContaining('standard form'),
          modes: [],
          matters: false,
        },
      ],
    },
  ]);
});

test('names a misspelled field as the cause, even when nothing changes', () => {
  expect(explained({ hostNetwrok: true }).objects).toMatchObject([
    {
      changes: [],
      causes: [
        { path: 'spec.template.spec.hostNetwrok', message: expect.stringContaining('did you mean "hostNetwork"') },
      ],
    },
  ]);
});

test('names a field that is newer than Argo CD, and only then', () => {
  const pod = { securityContext: { appArmorProfile: { type: 'RuntimeDefault' } } };
  expect(explained(pod, { argocdVersion: '2.12' }).objects[0].causes[0].message).toContain('Kubernetes 1.29');
  expect(explained(pod, { argocdVersion: '3.0' }).objects).toEqual([]);
});

const verdicts = readFileSync(new URL('../fixtures/cases/verdicts.tsv', import.meta.url), 'utf8')
  .split('\n')
  .map((row) => row.split('\t'));

// The blank caBundle of apiservice-false matters once an injector fills it, and that case has none.
const judged = verdicts.filter(([name, first]) => first !== 'not-run' && name !== 'apiservice-false');

test.each(cases.filter(({ name }) => judged.some(([each]) => each === name)))(
  'the changes to $name matter in the modes in which Argo CD needs them',
  ({ name, input }) => {
    const [, ...row] = verdicts.find(([each]) => each === name) ?? [];
    const changes = explain([application(input)]).objects.flatMap((object) => object.changes);
    for (const [index, mode] of DIFF_MODES.entries()) {
      const matters = changes.some(({ modes }) => modes.includes(mode));
      if (row[index] === 'synced') expect(matters, mode).toBe(false);
      else if (row[index + DIFF_MODES.length] === 'synced') expect(matters, mode).toBe(true);
    }
  },
);

test('leads with what matters in the Application’s own mode', () => {
  const { input = [] } = cases.find(({ name }) => name === 'claim-template') ?? {};
  const textFor = (syncOptions: string[]) =>
    formatExplanation(explain([application(input, { spec: { syncPolicy: { syncOptions } } })]));
  expect(textFor([])).toMatch(/^The changes below make no difference.*None matters/s);
  expect(textFor(['ServerSideApply=true'])).toMatch(
    /matters only with ServerSideApply=true.*no difference.*quantities/s,
  );
});
