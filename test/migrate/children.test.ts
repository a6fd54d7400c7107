import { expect, test } from 'vitest';
import { folderWith, jsonLines, outputOf, unflap } from '../support/run.ts';

const child = (name: string, helm: object, annotations = {}) =>
  JSON.stringify({
    ...{ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name, annotations } },
    spec: { source: { repoURL: 'https://git.example.com/shop.git', path: 'shop', helm } },
  });
const renderParent = (files: Record<string, string>, config = 'enable: [child-applications]') =>
  unflap(['render', '-o', 'json'], { cwd: folderWith({ ...files, '.unflap.yaml': config }) });
const sourcesIn = async (result: ReturnType<typeof unflap>) =>
  jsonLines(await outputOf(result)).map(({ spec }) => spec.source);

test('a parent moves its children only when the rule is enabled, and a second pass changes nothing', async () => {
  const files = { 'shop.json': child('shop', { releaseName: 'db' }) };
  expect(await sourcesIn(renderParent(files, 'enable: []'))).toMatchObject([{ helm: { releaseName: 'db' } }]);
  const moved = await outputOf(renderParent(files));
  const { helm, plugin } = JSON.parse(moved).spec.source;
  expect([helm, plugin]).toEqual([
    undefined,
    { name: 'unflap', parameters: [{ name: 'helm', string: 'releaseName: db\n' }] },
  ]);
  expect(await outputOf(renderParent({ 'shop.json': moved }))).toBe(moved);
});

test('a child that migrate refuses fails the render, unless it is left native', async () => {
  const helm = { valueFiles: ['secrets://values.yaml'] };
  expect(await renderParent({ 'shop.json': child('shop', helm) })).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/cannot move Application shop: .* needs a Helm plugin/),
  });
  const native = child('shop', helm, { 'unflap/disable': 'child-applications' });
  expect(await sourcesIn(renderParent({ 'shop.json': native }))).toMatchObject([{ helm }]);
});
