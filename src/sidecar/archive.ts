import { createHash } from 'node:crypto';
import { closeSync, createReadStream, mkdirSync, openSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { ReadEntry } from 'tar';
import { Parser } from 'tar/parse';
import { messageOf, UnflapError } from '../support/errors.ts';
import { MEBIBYTE } from '../support/limits.ts';
import { isInside } from '../support/paths.ts';

const CHUNK_BYTES = 256 * 1024;

/** The gzip tar that Argo CD sent, on disk. */
export interface Archive {
  readonly file: string;
  /** The most that it may hold, packed or unpacked. */
  readonly mostBytes: number;
}

export function checkSourceSize(bytes: number, { mostBytes }: Archive): void {
  if (bytes <= mostBytes) return;
  throw new UnflapError(
    'limit',
    `the files that Argo CD sent are larger than ${mostBytes / MEBIBYTE} MiB, the limit that UNFLAP_MAX_SOURCE_MIB sets; ` +
      'send fewer with the annotation argocd.argoproj.io/manifest-generate-paths',
  );
}

/**
 * A digest of all that `unpack` would write. The archive's checksum also covers file times, which each checkout
 * changes.
 */
export async function contentDigest(archive: Archive): Promise<string> {
  const hash = createHash('sha256');
  await forEachEntry(archive, (entry) => {
    // The repo-server changes the mode of its checkout's root, and folders are unpacked without theirs.
    const mode = entry.type === 'File' ? entry.mode : 0;
    hash.update(JSON.stringify([entry.path, entry.type, mode, entry.linkpath, entry.size]));
    entry.on('data', (chunk) => hash.update(chunk));
  });
  return hash.digest('hex');
}

/** Writes only below `root`, and leaves no link that leads out of it. */
export async function unpack(archive: Archive, root: string): Promise<void> {
  const links: { path: string; target: string }[] = [];
  const folders = new Set<string>();
  const makeFolder = (path: string): void => {
    if (!folders.has(path)) mkdirSync(path, { recursive: true });
    folders.add(path);
  };

  makeFolder(root);
  await forEachEntry(archive, (entry) => {
    const path = inside(root, root, entry.path, `the path ${JSON.stringify(entry.path)}`);
    makeFolder(entry.type === 'Directory' ? path : dirname(path));
    if (entry.type === 'File') {
      const descriptor = openSync(path, 'w', (entry.mode ?? 0o644) & 0o777);
      entry.on('end', () => closeSync(descriptor)).on('data', (chunk) => writeFileSync(descriptor, chunk));
      return;
    }
    if (entry.type === 'SymbolicLink') {
      const what = `the symbolic link ${JSON.stringify(entry.path)}`;
      links.push({ path, target: inside(root, dirname(path), entry.linkpath ?? '', what) });
    } else if (entry.type !== 'Directory')
      throw new Error(`${JSON.stringify(entry.path)} is not a file, a folder or a link`);
    entry.resume();
  });
  // Links are made last, so nothing is written through one. Targets are normalized, so no ".." follows another link.
  for (const { path, target } of links) symlinkSync(relative(dirname(path), target) || '.', path);
}

/** Where `path` leads from `folder`, which must be within `root`. */
export function inside(root: string, folder: string, path: string, what: string): string {
  const target = join(folder, path).replace(/\/$/, '');
  if (!isAbsolute(path) && isInside(root, target)) return target;
  throw new UnflapError(
    'confinement',
    `${what} leads outside the files that Argo CD sent; if it stays within the repository, ` +
      'list its target in the annotation argocd.argoproj.io/manifest-generate-paths',
  );
}

async function forEachEntry(archive: Archive, visit: (entry: ReadEntry) => void): Promise<void> {
  let [streamed, declared] = [0, 0];
  // The parser calls these from within `write` and `end`, so what they throw ends the loop below.
  const parser = new Parser({ strict: true })
    .on('error', (error) => {
      throw error;
    })
    .on('ignoredEntry', () => {
      throw new Error('it holds an entry of an unknown type');
    })
    .on('entry', (entry: ReadEntry) => {
      declared += entry.size;
      checkSourceSize(declared, archive);
      visit(entry);
    });
  const file = createReadStream(archive.file, { highWaterMark: CHUNK_BYTES });
  try {
    // A failure of either stream ends the loop with its error.
    for await (const chunk of pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), () => {})) {
      streamed += chunk.length;
      checkSourceSize(streamed, archive);
      parser.write(chunk);
    }
    parser.end();
  } catch (error) {
    if (error instanceof UnflapError) throw error;
    throw new UnflapError('io', `cannot unpack the archive that Argo CD sent: ${messageOf(error)}`);
  }
}
