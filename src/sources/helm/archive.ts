import { posix } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { messageOf, UnflapError } from '../../support/errors.ts';
import { MEBIBYTE } from '../../support/limits.ts';
import type { NamedFile } from './chart-files.ts';

/** Helm's own limit. */
const MOST_UNPACKED_BYTES = 100 * MEBIBYTE;

/** A packaged chart's files, named as Helm names them. With `mention`, none unless it holds one of those texts. */
export async function readArchive({ name, content }: NamedFile, mention?: readonly string[]): Promise<NamedFile[]> {
  try {
    const tar = gunzipSync(content, { maxOutputLength: MOST_UNPACKED_BYTES });
    if (mention && !mention.some((text) => tar.includes(text))) return [];
    const { Parser } = await import('tar/parse');
    const files: NamedFile[] = [];
    await new Promise((resolve, reject) => {
      const parser = new Parser({ strict: true }).on('end', resolve).on('error', reject);
      parser.on('ignoredEntry', () => reject(new Error('it holds an entry of an unknown type')));
      parser.on('entry', (entry) => {
        if (entry.type === 'Directory') return void entry.resume();
        // Go reads the body of any other entry as more entries.
        if (entry.type !== 'File' && entry.size > 0) reject(new Error('it holds a link entry that has content'));
        const chunks: Buffer[] = [];
        const path = posix.normalize(entry.path.replaceAll('\\', '/').replace(/^[^/]*\//, ''));
        entry.on('end', () => files.push({ name: path, content: Buffer.concat(chunks) }));
        entry.on('data', (chunk: Buffer) => chunks.push(chunk));
      });
      parser.end(tar);
    });
    return files;
  } catch (error) {
    throw new UnflapError('chart', `not a chart archive: ${messageOf(error)}`, { file: name });
  }
}
