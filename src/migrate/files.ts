import { accessSync, chmodSync, chownSync, constants, realpathSync, renameSync, statSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { writeAtomically } from '../support/atomic-write.ts';
import { ioError } from '../support/errors.ts';
import { readBytes, readStandardInput, STANDARD_INPUT } from '../support/files.ts';
import { decodeText } from '../support/text.ts';

export interface TextFile {
  readonly name: string;
  readonly text: string;
  /** What its byte order mark says, if it has one. */
  readonly encoding?: string | null;
}

export function openFile(name: string): TextFile {
  if (name === '-') return { name: STANDARD_INPUT, text: readStandardInput() };
  const bytes = readBytes(name);
  return { name, text: decodeText(bytes, name), encoding: getBOMEncoding(bytes) };
}

export function encode({ text, encoding }: TextFile): Buffer {
  if (!encoding) return Buffer.from(text);
  const bytes = Buffer.from(`\ufeff${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** Each file is replaced whole or not at all, and none is if one is read-only. */
export function saveFiles(files: readonly TextFile[]): void {
  for (const step of [({ name }: TextFile): void => accessSync(name, constants.W_OK), save]) {
    for (const file of files) {
      try {
        step(file);
      } catch (error) {
        throw ioError(error, file.name);
      }
    }
  }
}

function save(file: TextFile): void {
  const { mode, uid, gid } = statSync(file.name);
  writeAtomically(realpathSync(file.name), encode(file), (temporary, path) => {
    chmodSync(temporary, mode);
    if (process.getuid?.() === 0) chownSync(temporary, uid, gid);
    renameSync(temporary, path);
  });
}
