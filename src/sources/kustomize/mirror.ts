import { copyFileSync, mkdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ioError } from '../../support/errors.ts';
import { listFolder } from '../../support/files.ts';
import { isInside } from '../../support/paths.ts';

/**
 * Mirrors the tree at `root` under `into`, for Kustomize to write in. The `writable` paths and all below
 * them are copies. The rest is linked, so a large repository costs little.
 */
export function mirror(root: string, writable: readonly string[], into: string): void {
  const isCopied = (path: string): boolean => writable.some((folder) => isInside(folder, path));
  const leadsToCopy = (path: string): boolean => writable.some((folder) => isInside(path, folder));

  function repeat(folder: string): void {
    mkdirSync(join(into, folder), { recursive: true });
    for (const entry of listFolder(folder)) {
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink()) symlinkSync(readlinkSync(path), join(into, path));
      else if (entry.isFile() && isCopied(path)) copyFileSync(path, join(into, path));
      else if (entry.isDirectory() && (leadsToCopy(path) || (isCopied(path) && entry.name !== '.git'))) repeat(path);
      else symlinkSync(path, join(into, path));
    }
  }
  try {
    repeat(root);
  } catch (error) {
    throw ioError(error, into);
  }
}
