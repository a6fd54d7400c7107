import { existsSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { UnflapError } from '../errors.ts';
import { ioError } from '../files.ts';
import type { Source } from './source.ts';

/** The files that a source may read. */
export interface Repository {
  /** Absolute, with symbolic links resolved. Nothing outside it is read. */
  readonly root: string;
  /** Where `root` lies in the Git repository, when Argo CD sent only that part. */
  readonly part?: string;
  /** Collects the paths that renders asked for, for one who watches them. */
  readonly reached?: Set<string>;
}

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export function isMissing(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].includes(String((error as NodeJS.ErrnoException).code));
}

/** Resolves symbolic links as the system does. What does not exist is appended to what does. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    const parent = dirname(path);
    if (!isMissing(error) || parent === path) throw ioError(error, shownPath(path));
    return join(realPath(parent), path.slice(parent.length));
  }
}

/** The real path of a file in the repository. `what` names it in the refusal. */
export function confine(repository: Repository, path: string, what: string): string {
  const real = isInside(repository.root, resolve(path)) && realPath(path);
  if (!real || !isInside(repository.root, real)) throw outside(repository, what);
  repository.reached?.add(real);
  return real;
}

export function outside({ part }: Repository, what: string): UnflapError {
  const boundary = part
    ? `"${part}", the part of the repository that Argo CD sent (see manifest-generate-paths)`
    : 'the repository';
  return new UnflapError('confinement', `${what} is outside ${boundary}`);
}

/** Where a path in an Application points: from its directory, or from the repository's root if it starts with "/". */
export function locate({ directory, repository }: Pick<Source, 'directory' | 'repository'>, path: string): string {
  if (!isAbsolute(path)) return resolve(directory, path);
  return resolve(
    repository.root,
    relative(resolve(repository.root, repository.part ?? ''), join(repository.root, path)),
  );
}

export function resolveInRepository(
  source: Pick<Source, 'directory' | 'repository'>,
  path: string,
  what: string,
): string {
  return confine(source.repository, locate(source, path), `${what} ${JSON.stringify(path)}`);
}

/** The root of the Git checkout that holds this folder, if there is one. */
export function findCheckout(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : findCheckout(dirname(folder));
}

/** A path for messages and origins. In the sidecar the working directory is the Application's. */
export function shownPath(path: string): string {
  const shown = relative('.', path) || '.';
  return shown.length < path.length ? shown : path;
}
