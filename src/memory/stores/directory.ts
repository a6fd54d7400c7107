import { linkSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { flush, temporaryPath, writeAtomically } from '../../support/atomic-write.ts';
import { ioError, UnflapError } from '../../support/errors.ts';
import type { Key, Store, Stored } from './store.ts';

/**
 * Each key is a folder of numbered versions, and the highest counts. A version appears whole, by a hard link that
 * only one process can make. There is no lock for a killed process to leave behind.
 */
export function directoryStore(root: string): Store {
  const locate = ({ folder, name }: Key): string => join(root, folder, name);

  function read(folder: string): Stored | undefined {
    for (let missed: number | undefined; ; ) {
      const [latest] = versionsIn(folder);
      if (latest === undefined) return undefined;
      const path = join(folder, String(latest));
      // A writer can replace it between the listing and the reading, but not twice under one number.
      const bytes = latest === missed ? readFileSync(path) : unless('ENOENT', () => readFileSync(path));
      if (bytes) return { bytes, version: String(latest) };
      missed = latest;
    }
  }

  function write(folder: string, bytes: Buffer, version: number): boolean {
    if ((versionsIn(folder)[0] ?? 0) !== version) return false;
    const path = join(folder, String(version + 1));
    const isLinked = unless('EEXIST', () => {
      writeAtomically(path, bytes, (temporary) => {
        flush(temporary);
        linkSync(temporary, path);
      });
      return true;
    });
    if (!isLinked) return false;
    for (const directory of [folder, dirname(folder), root]) flush(directory);
    // The number was also free if its first writer has been overtaken since.
    const [latest, ...older] = versionsIn(folder);
    for (const old of older) rmSync(join(folder, String(old)), { force: true });
    return latest === version + 1;
  }

  function remove(folder: string): void {
    const doomed = temporaryPath(dirname(folder));
    unless('ENOENT', () => renameSync(folder, doomed));
    rmSync(doomed, { recursive: true, force: true });
  }

  function list(folder: string): string[] {
    return namesIn(folder).filter((name) => !name.startsWith('.'));
  }

  function readAll(folder: string): (Stored & { name: string })[] {
    return list(folder).flatMap((name) => {
      const stored = read(join(folder, name));
      return stored ? { ...stored, name } : [];
    });
  }

  async function guarded<T>(action: () => T): Promise<T> {
    try {
      return action();
    } catch (error) {
      throw new UnflapError('state', `cannot use the state directory ${ioError(error, root).message}`);
    }
  }

  return {
    description: `the directory ${root}`,
    locate,
    readAll: (folder) => guarded(() => readAll(join(root, folder))),
    read: (key) => guarded(() => read(locate(key))),
    write: (key, bytes, version) => guarded(() => write(locate(key), bytes, Number(version ?? 0))),
    remove: (key) => guarded(() => remove(locate(key))),
    list: (folder) => guarded(() => list(join(root, folder))),
  };
}

function namesIn(folder: string): string[] {
  return unless('ENOENT', () => readdirSync(folder)) ?? [];
}

/** The highest first. */
function versionsIn(folder: string): number[] {
  const versions = namesIn(folder).filter((name) => /^[1-9]\d*$/.test(name));
  return versions.map(Number).sort((left, right) => right - left);
}

function unless<T>(code: string, action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === code) return undefined;
    throw error;
  }
}
