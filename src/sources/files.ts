import { type Dirent, readdirSync, type Stats, statSync } from 'node:fs';
import { ioError, readFile } from '../files.ts';
import { isMissing, shownPath } from './repository.ts';

/** Follows symbolic links. Undefined where there is nothing. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw ioError(error, shownPath(path));
  }
}

/** In Go's order, by bytes. */
export function listFolder(folder: string): Dirent[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.sort((left, right) => (left.name < right.name ? -1 : 1));
  } catch (error) {
    throw ioError(error, shownPath(folder));
  }
}

/** A file that a renderer takes as it is, whatever it holds. */
export function readBytes(path: string): Buffer {
  try {
    return readFile(path);
  } catch (error) {
    throw ioError(error, shownPath(path));
  }
}
