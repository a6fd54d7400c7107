import { describe, expect, it } from 'vitest';
import { check, diff, normalize, readManifests } from '../../src/index.ts';
import { configMap, secret } from '../server/support.ts';
import { describeWith, pathWith } from '../support/needs.ts';
import { folderWith, outputOf, unflap } from '../support/run.ts';

describe('two objects with no "---" between them', () => {
  const joined = secret('hunter2') + configMap('map');
  const cwd = folderWith({ 'joined.yaml': joined, 'map.yaml': configMap('map') });

  it('are rendered as Argo CD reads them, and reported with the line', async () => {
    const output = await outputOf(unflap(['render', 'joined.yaml', '-o', 'json'], { cwd }));
    expect(JSON.parse(output)).toMatchObject({ kind: 'ConfigMap', stringData: { password: 'hunter2' } });
    const { status, stdout } = await unflap(['check', 'joined.yaml'], { cwd });
    expect(status).toBe(1);
    expect(stdout).toContain('A second object starts at joined.yaml:5');
    expect(stdout).not.toContain('hunter2');
  });

  it('are refused as live objects', async () => {
    const result = await unflap(['diff', 'map.yaml', '--live', 'joined.yaml'], { cwd });
    expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('joined.yaml:5: a second') });
  });

  it('are refused by the library too, also as two Lists', () => {
    const list = 'apiVersion: v1\nitems:\n- {apiVersion: v1, kind: Service}\nkind: List\n';
    expect(() => diff([], readManifests(list + list, 'live'))).toThrow('live:5: a second object starts here');
  });
});

it('refuses an object of millions of values within a small heap', async () => {
  const cwd = folderWith({
    'a.json': `{"apiVersion":"v1","kind":"Pod","spec":{"containers":[${'{},'.repeat(1.9e6)}{}]}}`,
  });
  const env = { NODE_OPTIONS: '--max-old-space-size=512' };
  const result = await unflap(['diff', 'a.json', '--live', 'a.json'], { cwd, env });
  expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('limit of 250,000 values') });
});

it('stops a report that grows past the limit', () => {
  const pod = (args: number[]) => JSON.stringify({ apiVersion: 'v1', kind: 'Pod', spec: { containers: [{ args }] } });
  const normalized = normalize(readManifests(pod(Array(100_001).fill(1))));
  expect(() => check([{ normalized }])).toThrow('input:1: more than the limit of 100,000 findings');
});

describeWith(['helm3', 'kustomize'], "a renderer's error", () => {
  const withPassword = (value: string) =>
    `apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  a: ${value}\n`;
  const chart = (value: string) => ({
    'Chart.yaml': 'apiVersion: v2\nname: a\nversion: 1.0.0\n',
    'templates/a.yaml': withPassword(value),
  });
  const kustomization = (value: string, more = '') => ({
    'kustomization.yaml': `resources: [a.yaml]\n${more}`,
    'a.yaml': withPassword(value),
  });

  it.each([
    [chart('*hunter2'), 'unknown anchor'],
    [chart('!!int hunter2'), 'cannot decode'],
    [chart('{[hunter2]: b}'), 'invalid map key'],
    [chart('{~: hunter2}'), 'unsupported map key'],
    [kustomization('*hunter2'), 'a.yaml'],
    [kustomization('hunter2\n  b: .inf'), 'inf'],
    [kustomization('b', 'secretGenerator: [{name: b, literals: [a=hunter2, hunter2]}]'), 'expected key=value'],
    [kustomization('b', 'patches: [{patch: "kind: Secret\\nstringData: {a: hunter2}"}]'), 'unable to parse'],
  ])("%# names the cause, and no Secret's value", async (files, cause) => {
    const { status, stderr } = await unflap(['render', folderWith(files)], {
      env: { PATH: pathWith('helm3', 'kustomize') },
    });
    expect(status).toBe(2);
    expect(stderr.toLowerCase()).toContain(cause);
    expect(stderr).not.toContain('hunter2');
  });
});
