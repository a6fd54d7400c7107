import { basename, dirname, join, sep } from 'node:path';
import { sentFolder } from '../argocd/generate-paths.ts';
import type { PluginSettings } from '../argocd/parameters.ts';
import type { AppContext } from '../argocd/variables.ts';
import type { Value } from '../manifest/value.ts';
import type { Repository } from '../sources/repository.ts';
import type { Source } from '../sources/source.ts';
import { attempt } from '../support/attempt.ts';
import { UnflapError } from '../support/errors.ts';
import { isInside, realPath } from '../support/paths.ts';

/** Facts that the request lacks, read from the Application in the cluster. */
interface FromApplication {
  readonly project?: string;
  readonly generatePaths?: string;
}

interface PluginRequest {
  readonly source: Source;
  readonly config: string | undefined;
}

/** What Argo CD asks for, from the working directory and the environment that it starts the plugin with. */
export async function readRequest(
  workingDirectory: string,
  env: NodeJS.ProcessEnv,
  { project, generatePaths = '' }: FromApplication = {},
): Promise<PluginRequest> {
  const directory = realPath(workingDirectory);
  const { options, config } = await settingsOf(parametersIn(env));
  const app = { ...appIn(env), ...(project && { project }) };
  // Only a chart from a Helm repository has a version as its revision. Argo CD ignores a path beside it.
  const path = /^v?\d+\.\d/.test(app.revision) ? '' : app.path;
  const repository = limitedToFolder(repositoryOf(directory, path), sentFolder(generatePaths, path), directory);
  const apiVersions = apiVersionsIn(env);
  const kubeVersion = env.KUBE_VERSION || undefined;
  return { source: { directory, repository, options, app, kubeVersion, apiVersions }, config };
}

export function appIn(env: NodeJS.ProcessEnv): AppContext {
  return {
    name: env.ARGOCD_APP_NAME ?? '',
    namespace: env.ARGOCD_APP_NAMESPACE ?? '',
    project: env.ARGOCD_APP_PROJECT_NAME ?? '',
    revision: env.ARGOCD_APP_REVISION ?? '',
    repoURL: env.ARGOCD_APP_SOURCE_REPO_URL ?? '',
    path: env.ARGOCD_APP_SOURCE_PATH ?? '',
    targetRevision: env.ARGOCD_APP_SOURCE_TARGET_REVISION ?? '',
  };
}

export function apiVersionsIn(env: NodeJS.ProcessEnv): string[] {
  return env.KUBE_API_VERSIONS?.split(',').filter(Boolean) ?? [];
}

/** The plugin parameters, not yet validated. */
export function parametersIn(env: NodeJS.ProcessEnv): Value {
  try {
    return JSON.parse(env.ARGOCD_APP_PARAMETERS || 'null');
  } catch {
    throw new UnflapError('parameter', 'ARGOCD_APP_PARAMETERS is not JSON');
  }
}

async function settingsOf(list: Value): Promise<PluginSettings> {
  if (list === null) return { options: {}, config: undefined };
  return (await import('../argocd/parameters.ts')).readParameters(list);
}

/**
 * Argo CD unpacks what it was sent into `_cmp_server/<uuid>`, beside other Applications' sources. The first such
 * folder counts, since a repository can hold one of its own. The app's path tells how much was left out above it.
 */
function repositoryOf(directory: string, appPath: string): Repository {
  const steps = join('/', appPath).split(sep).filter(Boolean);
  const copy = /^.*?\/_cmp_server\/[^/]+/.exec(directory)?.[0];
  if (copy) {
    // The path may lead through links, so it is followed down from the copy and not up from the directory.
    const leadsHere = (rest: string[]): boolean => attempt(() => realPath(join(copy, ...rest))) === directory;
    const leftOut = [...steps.keys(), steps.length].find((count) => leadsHere(steps.slice(count)));
    return { root: copy, part: steps.slice(0, leftOut ?? 0).join('/') };
  }
  let root = directory;
  for (; basename(root) === steps.at(-1); root = dirname(root)) steps.pop();
  return { root, part: steps.join('/') };
}

/**
 * Argo CD before 2.14, or without its setting, sends the whole repository. It still ignores commits outside
 * manifest-generate-paths, so a file that is read from there would go stale unnoticed.
 */
function limitedToFolder(repository: Repository, folder: string, directory: string): Repository {
  const root = join(repository.root, folder);
  return !repository.part && isInside(root, directory) ? { root, part: folder } : repository;
}
