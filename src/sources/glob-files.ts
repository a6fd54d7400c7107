import { join, relative } from 'node:path';
import { listFolder, statOf } from '../support/files.ts';
import { compileGlob } from '../support/glob.ts';
import { isInside } from '../support/paths.ts';
import { confine, outside, type Repository } from './repository.ts';

/** The paths that an absolute glob matches, in the order of Go's doublestar: a folder's files, then its subfolders. */
export function matchGlob(repository: Repository, pattern: string, what: string): string[] {
  if (!isInside(repository.root, pattern)) throw outside(repository, what);
  let paths = [repository.root];
  for (const step of relative(repository.root, pattern).replace(/\*\*$/, '**/*').split('/')) {
    const matches = compileGlob(step);
    const matchesIn = (folder: string): string[] =>
      listFolder(folder).flatMap(({ name }) => (matches(name) ? [join(folder, name)] : []));
    const folders = paths.filter((path) => statOf(confine(repository, path, what))?.isDirectory());
    paths = [...new Set(folders.flatMap(step === '**' ? withSubfolders : matchesIn))];
  }
  return paths;
}

function withSubfolders(folder: string): string[] {
  const subfolders = listFolder(folder).filter((entry) => entry.isDirectory());
  return [folder, ...subfolders.flatMap(({ name }) => withSubfolders(join(folder, name)))];
}
