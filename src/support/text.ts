import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { UnflapError } from './errors.ts';
import { limits, MEBIBYTE } from './limits.ts';

export function checkInputSize(bytes: number, file: string): void {
  if (bytes <= limits.inputBytes) return;
  throw new UnflapError('limit', `larger than the limit of ${limits.inputBytes / MEBIBYTE} MiB`, { file });
}

/** Every input becomes text here. As in Argo CD, a byte order mark is honoured. */
export function decodeText(bytes: Uint8Array, file: string): string {
  checkInputSize(bytes.length, file);
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new UnflapError('syntax', 'not valid UTF-8 text; save the file as UTF-8', { file });
  }
}
