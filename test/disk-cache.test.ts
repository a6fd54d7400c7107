import { readdirSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addCached, readCached } from '../src/support/disk-cache.ts';
import { MEBIBYTE } from '../src/support/limits.ts';
import { folderWith } from './support/run.ts';

test('a full cache drops the entry that was used longest ago, and no other file', () => {
  const [old, used, added] = ['a', 'b', 'c'].map((letter) => letter.repeat(32));
  const folder = folderWith({ [old]: '', [used]: '', 'notes.txt': '' });
  for (const [age, name] of [old, used, 'notes.txt'].entries()) {
    truncateSync(join(folder, name), 128 * MEBIBYTE);
    utimesSync(join(folder, name), 100 - age, 100 - age);
  }
  readCached(folder, used);

  addCached(folder, added, 'x'.repeat(MEBIBYTE));
  expect(readdirSync(folder).sort()).toEqual([used, added, 'notes.txt']);
  expect(readCached(folder, added)).toHaveLength(MEBIBYTE);
});
