import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { capabilitiesOf } from '../../src/sources/capabilities.ts';
import { readChartFolder } from '../../src/sources/helm/chart-files.ts';
import { findImports } from '../../src/sources/jsonnet-imports.ts';
import { loadRemotes } from '../../src/sources/remotes.ts';
import type { Source } from '../../src/sources/source.ts';
import { UnflapError } from '../../src/support/errors.ts';
import { compileGlob } from '../../src/support/glob.ts';
import { folderWith } from '../support/run.ts';
import { useRemotes } from './support.ts';

const textOf = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 20 });

test('any glob compiles or is refused, and an escaped name matches itself', () => {
  const property = fc.property(textOf(...'*?[]{},!^-\\/.()|$+az\n'), (pattern) => {
    expect(compileGlob(pattern.replace(/\W/g, '\\$&'))(pattern)).toBe(true);
    try {
      compileGlob(pattern)('a/z');
    } catch (error) {
      expect(error).toBeInstanceOf(UnflapError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test.each([
  ['{*.yaml,*.y{a,}ml}', 'a.yml', true],
  ['{a,b/*}.yaml', 'c.yaml', false],
  ['*.yaml', 'a/b.yaml', false],
  ['[!a-c]?,}', 'd😀,}', true],
  [`${'*a'.repeat(40)}b*`, 'a'.repeat(200), false],
  [`${'{a,a}'.repeat(100)}b*`, 'a'.repeat(100), false],
])('the glob %s is decided without backtracking', (pattern, name, isMatch) => {
  expect(compileGlob(pattern)(name)).toBe(isMatch);
});

test.each([
  ['[^a]', 'a^b-', 'a^', 'b-^'],
  ['[!a]', 'a^b', '^b', '^b'],
  ['[xa-c]', 'abx-', 'ax-', 'abx'],
  ['[a-c]', 'abx-', 'ab', 'ab'],
])('the class %s is read as each Go library reads it', (pattern, candidates, gobwas, doublestar) => {
  expect([...candidates].filter(compileGlob(pattern, 'gobwas')).sort()).toEqual([...gobwas].sort());
  expect([...candidates].filter(compileGlob(pattern)).sort()).toEqual([...doublestar].sort());
});

test('no text before it hides a Jsonnet import', () => {
  const noise = textOf('import', 'str', ' ', '\n', '"', "'", '@', '\\', '/*', '*/', '//', '#', '|||', 'u0');
  const property = fc.property(noise, (before) => {
    expect(findImports(`${before} importstr "/a"`, 'a.jsonnet')).toContainEqual({ path: '/a', isCode: false });
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect(() => findImports('import/*'.repeat(100_000), 'a.jsonnet')).toThrow(UnflapError);
});

test("a chart's files leave out .git and what .helmignore hides", () => {
  const names = ['a.md', 'docs/a', 'templates/docs', 'ci/a', 'templates/ci/a', 'templates/a.md', '.git/HEAD'];
  const root = folderWith({
    ...Object.fromEntries(names.map((name) => [name, ''])),
    '.helmignore': '\uFEFF*.md\r\n# a comment\r\ndocs/\r\n/ci\r\n.helmignore',
  });
  expect(readChartFolder({ root }, root).map(({ name }) => name)).toEqual(['templates/ci/a', 'templates/docs']);
});

test.each([
  ['https://example.com', 'https://example.com/charts', true],
  ['https://example.com', 'https://example.com.test/charts', false],
  ['https://example.com', 'https://example.com.git/charts', false],
  ['https://example.com', 'https://example.com@other.test/', false],
  ['https://example.com', 'https://example.com:8443/', false],
  ['https://example.com/a/', 'https://example.com/a', true],
  ['https://example.com/a', 'https://example.com/ab', false],
  ['https://example.com/a', 'https://example.com/a/../b', false],
  ['https://example.com/a', 'https://example.com/a/%2E%2e/b', false],
  ['https://example.com/a', 'https://example.com/a.git//base?ref=v1', true],
  ['git@example.com:team', 'git@example.com:team/a.git', true],
  ['https://', 'https://example.com', true],
  ['https://', 'http://example.com', false],
])('the prefix %s covers %s: %s', async (prefix, url, covers) => {
  useRemotes({ credentials: [{ url: prefix }] });
  expect((await loadRemotes('default')).credentialFor(url) !== undefined).toBe(covers);
});

test('a mistake in the file of remotes is named, and no password is', async () => {
  useRemotes({ credentials: [{ url: 'https://example.com', password: 123456 }] });
  await expect(loadRemotes('default')).rejects.toThrow(
    /remotes.yaml: credentials\[0\].password: expected a string; quote it$/,
  );
});

test.each([
  ['v3.0.23', 'v1.30.2-eks-1'],
  ['v3.1.0', '1.30.2'],
])('Argo CD %s tells a chart the kubeVersion %s', (release, expected) => {
  vi.stubEnv('UNFLAP_ARGOCD_VERSION', release);
  const source = { apiVersions: [] } as unknown as Source;
  expect(capabilitiesOf(source, { kubeVersion: 'v1.30.2-eks-1' }).kubeVersion).toBe(expected);
});
