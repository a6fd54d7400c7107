import { lstatSync, readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { GENERATE_PATHS } from '../argocd/generate-paths.ts';
import { attempt } from '../support/attempt.ts';
import { UnflapError } from '../support/errors.ts';
import { isInside, realPath } from '../support/paths.ts';
import type { Source } from './source.ts';

/** The files that a source may read. */
export interface Repository {
  /** Absolute, with symbolic links resolved. Nothing outside it is read. */
  readonly root: string;
  /** Where `root` lies in the Git repository, when Argo CD sent only that part. */
  readonly part?: string;
  /** Collects the paths that renders read, so that `serve` can watch them. */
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
  if (!part) return new UnflapError('confinement', `${what} is outside the repository`);
  return new UnflapError(
    'confinement',
    `${what} is outside "${part}", the folder that this Application is limited to; set its annotation ` +
      `${GENERATE_PATHS} to a folder that holds both, or to "/", then hard refresh it`,
  );
}

type Place = Pick<Source, 'directory' | 'repository'> & Partial<Pick<Source, 'app'>>;

/** As many as Argo CD follows. */
const MOST_LINKS = 10;

function fromRoot({ root, part = '' }: Repository, path: string): string {
  return resolve(root, relative(resolve(root, part), join(root, path)));
}

/** The source's folder as the Application's `path` spells it, links unresolved. Argo CD resolves ".." against that. */
export function namedDirectory({ directory, repository, app }: Place): string {
  const named = app ? fromRoot(repository, app.path) : directory;
  return isInside(repository.root, named) && attempt(() => realPath(named)) === directory ? named : directory;
}

/** Whether the Application's `path` ends in a link. Argo CD lists no files behind one. */
export function isLinked(source: Place): boolean {
  return lstatSync(namedDirectory(source), { throwIfNoEntry: false })?.isSymbolicLink() === true;
}

/** Where a path in an Application points: from its directory, or from the repository's root if it starts with "/". */
export function locate(source: Place, path: string): string {
  let place = isAbsolute(path) ? fromRoot(source.repository, path) : resolve(namedDirectory(source), path);
  // Argo CD resolves the target of a link at the end as text too.
  for (let links = 0; links < MOST_LINKS && isInside(source.repository.root, place); links++) {
    const target = attempt(() => readlinkSync(place));
    if (target === undefined) break;
    place = resolve(dirname(place), target);
  }
  return place;
}

export function resolveInRepository(source: Place, path: string, what: string): string {
  return confine(source.repository, locate(source, path), `${what} ${JSON.stringify(path)}`);
}
