import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { AppContext } from '../argocd/variables.ts';
import { once } from '../support/cached.ts';
import { cacheFolder } from '../support/disk-cache.ts';
import type { Store } from './stores/store.ts';

export const DEFAULT_STATE_NAMESPACE = 'unflap-state';

export interface Memory {
  /** The folder for finished output, and for each render's plan as a guess at the next one's. */
  readonly cache: string;
  /** Absent where none is set up. A chart with values that must be kept is then refused. */
  openStore?(): Promise<Store>;
}

export function localMemory(path: string): Required<Memory> {
  const directory = resolve(path);
  return {
    cache: join(directory, 'cache'),
    openStore: async () => (await import('./stores/directory.ts')).directoryStore(directory),
  };
}

/** What the administrator has set up. In a pod there is no default: its files would not outlive it. */
export function sidecarMemory(env: NodeJS.ProcessEnv): Memory {
  const {
    UNFLAP_STATE_DIR: directory,
    UNFLAP_STATE_NAMESPACE: namespace,
    XDG_STATE_HOME,
    KUBERNETES_SERVICE_HOST,
  } = env;
  const cache = directory ? localMemory(directory).cache : join(cacheFolder(), 'output');
  if (namespace) {
    const openStore = async (): Promise<Store> => {
      const { inClusterClient } = await import('../kubernetes/in-cluster.ts');
      return (await import('./stores/secrets.ts')).secretStore(inClusterClient(env), namespace);
    };
    return { cache, openStore };
  }
  if (!directory && KUBERNETES_SERVICE_HOST) return { cache };
  return localMemory(directory || join(XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'unflap'));
}

/** Anyone who may `get` an Application can have their own files rendered under its name, as revision `streamed`. */
export function mayRemember({ project, revision }: AppContext, env: NodeJS.ProcessEnv): boolean {
  const skipped = env.UNFLAP_STATE_SKIP_PROJECTS?.match(/[^\s,]+/g) ?? ([] as string[]);
  return revision !== 'streamed' && !skipped.includes('*') && !skipped.includes(project);
}

export interface StoreOptions {
  readonly stateDir?: string;
  /** The kubeconfig's context for Argo CD's cluster. By default the current one. */
  readonly context?: string;
  readonly stateNamespace?: string;
}

/** The store that a person's command means: a directory if one is named, the sidecar's in its pod, or else the cluster's. */
export function administeredMemory(
  { stateDir, context, stateNamespace }: StoreOptions,
  env: NodeJS.ProcessEnv,
): Required<Memory> {
  const { UNFLAP_STATE_DIR, UNFLAP_STATE_NAMESPACE, KUBERNETES_SERVICE_HOST } = env;
  const namespace = stateNamespace || UNFLAP_STATE_NAMESPACE;
  const directory = stateDir || (context || namespace ? undefined : UNFLAP_STATE_DIR);
  if (directory) return localMemory(directory);
  const isSidecar = KUBERNETES_SERVICE_HOST && UNFLAP_STATE_NAMESPACE && !context;
  const openStore = once(async () => {
    const client = isSidecar
      ? (await import('../kubernetes/in-cluster.ts')).inClusterClient(env)
      : (await (await import('../kubernetes/kubeconfig.ts')).loadKubeconfig(env)).client(context);
    return (await import('./stores/secrets.ts')).secretStore(client, namespace || DEFAULT_STATE_NAMESPACE);
  });
  return { cache: join(cacheFolder(), 'output'), openStore };
}
