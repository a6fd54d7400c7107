import { posix } from 'node:path';

/** Argo CD renders an Application again only for commits under these paths, and can send a plugin only them. */
export const GENERATE_PATHS = 'argocd.argoproj.io/manifest-generate-paths';

/** The deepest folder that holds all these paths of a repository. The root is empty. */
export function commonFolder(paths: readonly string[]): string {
  const [first = [], ...others] = paths.map((path) => posix.join('/', path).split('/').filter(Boolean));
  const differs = first.findIndex((step, index) => others.some((steps) => steps[index] !== step));
  return first.slice(0, differs < 0 ? undefined : differs).join('/');
}

export function annotatedPaths(annotation: string): string[] {
  return annotation.split(';').flatMap((entry) => entry.trim() || []);
}

/** The folder that Argo CD sends for a source: the one that holds its path and all that the annotation lists. */
export function sentFolder(annotation: string, sourcePath: string): string {
  const paths = annotatedPaths(annotation).map((path) => posix.resolve('/', `./${sourcePath}`, path));
  return paths.length > 0 ? commonFolder([sourcePath, ...paths]) : '';
}
