import { expect, test } from 'vitest';
import { explain } from '../../src/explain/explain.ts';
import { application, type Context, configMap, deployment, type Loose } from '../findings/objects.ts';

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
      changes: [
        { path: 'spec.template.spec.volumes', before: null, rule: 'nulls', reason: expect.stringContaining('null') },
        {
          path: 'spec.template.spec.overhead.cpu',
          before: '2000m',
          after: '2',
          rule: 'quantities',
          reason: expect.stringContaining('spelling'),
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
