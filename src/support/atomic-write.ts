import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A name that no other process uses, even one in another container. */
export function temporaryPath(folder: string): string {
  return join(folder, `.${process.pid}-${Math.random().toString(36).slice(2)}`);
}

/** Writes an owner-only file under a temporary name, and lets `publish` give it its real one. */
export function writeAtomically(
  path: string,
  bytes: string | Uint8Array,
  publish: (temporary: string, path: string) => void = renameSync,
): void {
  makeFolder(dirname(path));
  const temporary = temporaryPath(dirname(path));
  try {
    writeFileSync(temporary, bytes, { mode: 0o600, flag: 'wx' });
    publish(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Node's own recursion never ends where a file system refuses new folders with ENOENT, as /proc does. */
function makeFolder(folder: string): void {
  if (existsSync(folder)) return;
  makeFolder(dirname(folder));
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    // Another render may have been first.
    if (!existsSync(folder)) throw error;
  }
}

/** Waits until a file, or the names in a folder, would survive a power cut. */
export function flush(path: string): void {
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
