import { resolve } from 'node:path';
import { isInside } from './paths.ts';

/** What a render read outside its source. Its cached output is valid only while these are unchanged. */
export interface OutsideInputs {
  /** The administrator's files, with their bytes. */
  readonly files: Map<string, Buffer>;
  /** The administrator's folders, with the names in them. */
  readonly folders: Map<string, readonly string[]>;
  usesRevision: boolean;
  /** It read something that cannot be checked without doing so again, such as a URL. */
  isUnrepeatable: boolean;
}

let recording: { readonly ownFolder: string; readonly inputs: OutsideInputs } | undefined;

/** Notes the inputs of `render` outside `ownFolder`. The process must do nothing else meanwhile. */
export async function recordInputs<T>(ownFolder: string, render: () => Promise<T>): Promise<[T, OutsideInputs]> {
  const inputs: OutsideInputs = { files: new Map(), folders: new Map(), usesRevision: false, isUnrepeatable: false };
  recording = { ownFolder, inputs };
  try {
    return [await render(), inputs];
  } finally {
    recording = undefined;
  }
}

/** For a read that cannot change the output, or that is checked in another way: a token, a cache, the store. */
export function unrecorded<T>(read: () => T): T {
  const paused = recording;
  recording = undefined;
  try {
    return read();
  } finally {
    recording = paused;
  }
}

export function noteFile(path: string, bytes: Buffer): void {
  note(recording?.inputs.files, path, bytes);
}

export function noteFolder(path: string, entries: readonly { name: string }[]): void {
  note(
    recording?.inputs.folders,
    path,
    entries.map(({ name }) => name),
  );
}

export function noteRevision(): void {
  if (recording) recording.inputs.usesRevision = true;
}

export function noteUnrepeatable(): void {
  if (recording) recording.inputs.isUnrepeatable = true;
}

/** Keeps the first read of a path. If the content changed during the render, the cached output is then not reused. */
function note<T>(seen: Map<string, T> | undefined, path: string, content: T): void {
  if (!recording || !seen) return;
  const absolute = resolve(path);
  if (!isInside(recording.ownFolder, absolute) && !seen.has(absolute)) seen.set(absolute, content);
}
