import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { ioError } from './errors.ts';

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export function isMissing(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].includes(String((error as NodeJS.ErrnoException).code));
}

/** Resolves symbolic links as the system does. The part of the path that does not exist is kept. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    const parent = dirname(path);
    if (!isMissing(error) || parent === path) throw ioError(error, shownPath(path));
    return join(realPath(parent), path.slice(parent.length));
  }
}

/** The root of the Git checkout that holds this folder, if there is one. */
export function findCheckout(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : findCheckout(dirname(folder));
}

/** A path for messages and origins. In the sidecar the working directory is the Application's. */
export function shownPath(path: string): string {
  const shown = relative('.', path) || '.';
  return shown.length < path.length ? shown : path;
}
