import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { messageOf, UnflapError } from './errors.ts';
import { checkInputSize, decodeText } from './manifest/text.ts';

export const STANDARD_INPUT = 'standard input';

/** A file's bytes, within the size limit. Other failures are Node's own errors. */
export function readFile(path: string, name: string = path): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    return readToEnd(descriptor, name);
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

export function readStandardInput(): string {
  try {
    return decodeText(readToEnd(0, STANDARD_INPUT), STANDARD_INPUT);
  } catch (error) {
    throw ioError(error, STANDARD_INPUT);
  }
}

/** Names the file once, and the cause without Node's code and system call. */
export function ioError(error: unknown, file: string): UnflapError {
  if (error instanceof UnflapError) return error;
  return new UnflapError('io', messageOf(error).replace(/^E[A-Z]+: (.*?), \w+(?: '.*)?$/s, '$1'), { file });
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
