import { createHash } from 'node:crypto';
import { confine, type Repository } from '../sources/repository.ts';
import { once } from '../support/cached.ts';
import { UnflapError } from '../support/errors.ts';
import { dataFilesUnder, readText, statOf } from '../support/files.ts';
import { shownPath } from '../support/paths.ts';
import type { CrdSource } from './settings.ts';

/** A file, or a folder with all the YAML and JSON files under it. */
export interface CrdPath {
  readonly path: string;
  /** What errors call it. */
  readonly name: string;
  /** Set if an Application named the path, which must then stay inside this repository. */
  readonly repository?: Repository;
}

/** Reads the files now, and parses them when they are first needed. */
export function crdsAt({ path, name, repository }: CrdPath): CrdSource {
  const inside = (file: string, what: string): string => (repository ? confine(repository, file, what) : file);
  const stats = statOf(inside(path, name));
  if (!stats) throw new UnflapError('config', `${name} does not exist`);
  const files = (stats.isDirectory() ? dataFilesUnder(path) : [path]).map((file) => ({
    file: shownPath(file),
    text: readText(inside(file, shownPath(file)), shownPath(file)),
  }));
  return {
    fingerprint: files.map(({ text }) => createHash('sha256').update(text).digest('base64')).join(),
    load: once(async () => (await import('./compact.ts')).requireCrds(files, name)),
  };
}
