import { isAbsolute, join, relative, resolve } from 'node:path';
import { UnflapError } from '../support/errors.ts';
import { isInside, realPath } from '../support/paths.ts';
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
