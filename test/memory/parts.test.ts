import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { normalizeRepoUrl } from '../../src/argocd/repo-url.ts';
import { emptyRecord, parseRecord, seal, unseal } from '../../src/memory/stores/record.ts';
import { withEndpoint } from '../../src/sources/intercept/endpoint.ts';
import { UnflapError } from '../../src/support/errors.ts';

const SEEDED = { seed: 7, numRuns: 500 };
const identity = { app: 'a', namespace: 'n', chart: 'c', release: 'r' };
const empty = emptyRecord({ identity, owner: { project: 'p', repo: 'r' } });

test('the endpoint answers only who knows its secret, and only during the render', async () => {
  const url = await withEndpoint(
    async () => ({ body: 'answer' }),
    async (url) => {
      expect(await (await fetch(`${url}/question`)).json()).toBe('answer');
      expect((await fetch(new URL('/question', url))).status).toBe(404);
      return url;
    },
  );
  await expect(fetch(`${url}/question`)).rejects.toThrow();
});

test('a changed record is refused as damaged, never misread', () => {
  const sealed = seal(empty);
  const flipped = fc
    .tuple(fc.nat(sealed.length - 1), fc.nat(255))
    .map(([at, byte]) => Buffer.from(sealed.with(at, byte)));
  const foreign = fc.json().map((json) => Buffer.concat([Buffer.from('unflap state 2\n'), gzipSync(json)]));
  const property = fc.property(fc.oneof(flipped, foreign, fc.uint8Array().map(Buffer.from)), (bytes) => {
    let record: unknown;
    try {
      record = parseRecord(unseal(bytes, 'the record').text, 'the record');
    } catch (error) {
      return void expect(error).toBeInstanceOf(UnflapError);
    }
    expect(record).toEqual(empty);
  });
  fc.assert(property, SEEDED);
});

test.each([
  ['https://user:token@Git.example/a/b.git', 'https://git.example/a/b/'],
  ['git@git.example:a/b.git', 'ssh://git@git.example/a/b'],
])('%s is the repository %s', (one, other) => {
  expect(normalizeRepoUrl(one)).toBe(normalizeRepoUrl(other));
  expect(normalizeRepoUrl(normalizeRepoUrl(one))).toBe(normalizeRepoUrl(one));
  expect(normalizeRepoUrl(one)).not.toBe(normalizeRepoUrl(`${other}c`));
});
