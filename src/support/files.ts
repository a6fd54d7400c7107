import { closeSync, type Dirent, fstatSync, openSync, readdirSync, readSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { once } from './cached.ts';
import { ioError } from './errors.ts';
import { noteFile, noteFolder } from './outside-inputs.ts';
import { isMissing, shownPath } from './paths.ts';
import { checkInputSize, decodeText } from './text.ts';

export const STANDARD_INPUT = 'standard input';

/** A file's bytes, within the size limit. Other failures are Node's own errors. */
export function readFile(path: string, name: string = path): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const bytes = readToEnd(descriptor, name);
    noteFile(path, bytes);
    return bytes;
  } finally {
    closeSync(descriptor);
  }
}

/** A user's file as text. `name` is what errors call it. */
export function readText(path: string, name: string = path): string {
  try {
    return decodeText(readFile(path, name), name);
  } catch (error) {
    throw ioError(error, name);
  }
}

/** It can be read only once, and a source may be loaded again. */
export const readStandardInput: () => string = once(() => {
  try {
    return decodeText(readToEnd(0, STANDARD_INPUT), STANDARD_INPUT);
  } catch (error) {
    throw ioError(error, STANDARD_INPUT);
  }
});

export interface TextFile {
  /** What errors and origins call it. */
  readonly file: string;
  readonly text: string;
}

/** A file that the user named, where "-" is standard input. */
export function readOperand(path: string): TextFile {
  return path === '-' ? { file: STANDARD_INPUT, text: readStandardInput() } : { file: path, text: readText(path) };
}

/** A pipe or a device has no size to check first, so the limit is checked while reading. */
function readToEnd(descriptor: number, name: string): Buffer {
  const stats = fstatSync(descriptor);
  const { size } = stats;
  checkInputSize(size, name);
  let buffer = Buffer.allocUnsafe(size > 0 ? size + 1 : 65536);
  for (let length = 0; ; ) {
    if (length === buffer.length) buffer = Buffer.concat([buffer], 2 * length);
    const count = readSome(descriptor, buffer, length);
    if (count === 0) return buffer.subarray(0, length);
    length += count;
    if (length === size && stats.isFile()) return buffer.subarray(0, length);
    checkInputSize(length, name);
  }
}

function readSome(descriptor: number, buffer: Buffer, offset: number): number {
  for (;;) {
    try {
      return readSync(descriptor, buffer, offset, buffer.length - offset, null);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      // A non-blocking pipe has nothing yet.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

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
    entries.sort((left, right) => (left.name < right.name ? -1 : 1));
    noteFolder(folder, entries);
    return entries;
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

/** The YAML and JSON files at any depth. Hidden ones are left out: a mounted ConfigMap has each file twice. */
export function dataFilesUnder(folder: string): string[] {
  return listFolder(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith('.')) return [];
    return entry.isDirectory() ? dataFilesUnder(path) : /\.(?:ya?ml|json)$/.test(path) ? [path] : [];
  });
}
