import { accessSync, chmodSync, chownSync, constants, realpathSync, renameSync, statSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { writeAtomically } from '../support/atomic-write.ts';
import { ioError } from '../support/errors.ts';
import { readBytes, readOperand, type TextFile } from '../support/files.ts';
import { decodeText } from '../support/text.ts';

export interface EditedFile extends TextFile {
  /** What its byte order mark says, if it has one. */
  readonly encoding?: string | null;
}

export function openFile(name: string): EditedFile {
  if (name === '-') return readOperand(name);
  const bytes = readBytes(name);
  return { file: name, text: decodeText(bytes, name), encoding: getBOMEncoding(bytes) };
}

export function encode({ text, encoding }: EditedFile): Buffer {
  if (!encoding) return Buffer.from(text);
  const bytes = Buffer.from(`\ufeff${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** Replaces each file atomically. If one is read-only, none is changed. */
export function saveFiles(files: readonly EditedFile[]): void {
  for (const step of [({ file }: EditedFile): void => accessSync(file, constants.W_OK), save]) {
    for (const edited of files) {
      try {
        step(edited);
      } catch (error) {
        throw ioError(error, edited.file);
      }
    }
  }
}

function save(edited: EditedFile): void {
  const { mode, uid, gid } = statSync(edited.file);
  writeAtomically(realpathSync(edited.file), encode(edited), (temporary, path) => {
    chmodSync(temporary, mode);
    if (process.getuid?.() === 0) chownSync(temporary, uid, gid);
    renameSync(temporary, path);
  });
}

/** Several files as one stream. */
export function joinFiles(files: readonly EditedFile[]): string | Buffer {
  const [first, second] = files;
  if (first && !second) return encode(first);
  return files
    .map(({ text }, index) => (index === 0 || text.startsWith('---') ? '' : '---\n') + text.replace(/[^\n]$/, '$&\n'))
    .join('');
}
