import { attempt } from '../support/attempt.ts';
import { digest } from '../support/digest.ts';
import { listFolder, readFile } from '../support/files.ts';
import type { OutsideInputs } from '../support/outside-inputs.ts';

export interface FileDigests {
  readonly files: readonly (readonly [path: string, digest: string])[];
  readonly folders: readonly (readonly [path: string, digest: string])[];
}

export function digestFiles({ files, folders }: OutsideInputs): FileDigests {
  return {
    files: [...files].map(([path, bytes]) => [path, digest([bytes])]),
    folders: [...folders].map(([path, names]) => [path, digest(names)]),
  };
}

export function areUnchanged({ files, folders }: FileDigests): boolean {
  return (
    files.every(([path, was]) => attempt(() => digest([readFile(path)])) === was) &&
    folders.every(([path, was]) => attempt(() => digest(listFolder(path).map(({ name }) => name))) === was)
  );
}
