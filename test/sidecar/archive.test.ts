import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { contentDigest, unpack } from '../../src/sidecar/archive.ts';
import { folderWith } from '../support/run.ts';
import { waitFor } from '../support/wait.ts';
import { archiveOf, type Entry } from './client.ts';
import { configMap, givenSidecar } from './support.ts';

const link = (path: string, linkpath: string): Entry => ({ path, linkpath, type: 'SymbolicLink' });

function onDisk(bytes: Buffer) {
  const folder = folderWith({ archive: bytes });
  return { folder, root: join(folder, 'root'), file: join(folder, 'archive'), mostBytes: 1024 * 1024 };
}

test('files keep their bytes and their mode, but no set-user bit', async () => {
  const text = 'é'.repeat(300_000);
  const archive = onDisk(
    archiveOf([{ path: 'bin/run', mode: 0o4755, text }, { path: 'empty' }, link('to', 'bin/run')]),
  );
  await unpack(archive, archive.root);
  expect(statSync(join(archive.root, 'bin/run')).mode & 0o7700).toBe(0o700);
  expect(statSync(join(archive.root, 'empty')).mode & 0o700).toBe(0o600);
  expect(readFileSync(join(archive.root, 'to'), 'utf8')).toBe(text);
});

test('a link through another link stays inside', async () => {
  const archive = onDisk(archiveOf([link('a/up', '..'), link('out', 'a/up/..')]));
  await unpack(archive, archive.root);
  expect(realpathSync(join(archive.root, 'out'))).toBe(join(archive.root, 'a'));
});

const whole = archiveOf({ a: 'x'.repeat(2000) });

test.each([
  ['a path that climbs out', archiveOf({ '../outside': 'x' }), '"../outside" leads outside'],
  ['a link that climbs out', archiveOf([link('a/b', '../../outside')]), 'manifest-generate-paths'],
  ['an absolute link', archiveOf([link('a', '/outside')]), 'the symbolic link "a" leads outside'],
  ['a link below a link', archiveOf([link('a', '.'), link('a/b', '..')]), 'EEXIST'],
  [
    'a hard link',
    archiveOf([{ path: 'a', type: 'Link', linkpath: '../archive' }]),
    '"a" is not a file, a folder or a link',
  ],
  ['too much once unpacked', archiveOf({ a: 'x'.repeat(2_000_000) }), 'UNFLAP_MAX_SOURCE_MIB'],
  ['a gzip stream that is cut off', whole.subarray(0, -10), 'cannot unpack'],
  ['a tar that is cut off', gzipSync(gunzipSync(whole).subarray(0, 1024)), 'cannot unpack'],
  ['no archive', Buffer.from('text'), 'cannot unpack'],
])('%s is refused', async (_, bytes, message) => {
  const archive = onDisk(bytes);
  await expect(unpack(archive, archive.root)).rejects.toThrow(message);
  expect(existsSync(join(archive.folder, 'outside'))).toBe(false);
});

test('the digest follows names, bytes, modes and links, and not times', async () => {
  const file = { path: 'a', text: 'one' };
  const digestOf = (entries: Entry[]) => contentDigest(onDisk(archiveOf(entries)));
  const variants = [
    [file],
    [{ ...file, path: 'b' }],
    [{ ...file, text: 'two' }],
    [{ ...file, mode: 0o755 }],
    [file, link('l', 'a')],
    [file, link('l', 'b')],
  ];
  expect(new Set(await Promise.all(variants.map(digestOf))).size).toBe(variants.length);
  const inRoot = (mode: number) => digestOf([{ path: '.', type: 'Directory', mode }, file]);
  expect(await inRoot(0o755)).toBe(await inRoot(0o700));
});

test('the sidecar refuses a bad request with its cause, keeps no file of it, and goes on', async () => {
  const { render, folder } = await givenSidecar({ UNFLAP_MAX_SOURCE_MIB: '1' });
  const files = { 'a.yaml': configMap('{}') };
  await expect(render(files, { checksum: 'f'.repeat(64) })).rejects.toThrow('does not match its checksum');
  await expect(render(files, { archive: Buffer.alloc(8_000_000) })).rejects.toThrow('larger than 1 MiB');
  await expect(render(files, { path: '..' })).rejects.toThrow('path ".." leads outside');
  await expect(render(files, { path: 'missing' })).rejects.toThrow('missing: no such file');
  await expect(render(files, { env: { PARAM_A: 'a\0b' } })).rejects.toThrow('NUL');
  expect(await render(files)).toHaveLength(1);

  const work = join(folder, String(readdirSync(folder).find((name) => name.startsWith('unflap-sidecar'))));
  await waitFor('the requests to be removed', () => readdirSync(work).length === 0);
});
