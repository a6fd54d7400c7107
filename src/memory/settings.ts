import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { AppContext } from '../argocd/variables.ts';
import type { Store } from './stores/store.ts';

export interface Memory {
  /** Always holds the cache of finished output. */
  readonly directory: string;
  openStore(): Promise<Store>;
}

export function localMemory(path: string): Memory {
  const directory = resolve(path);
  return { directory, openStore: async () => (await import('./stores/directory.ts')).directoryStore(directory) };
}

/** What the administrator has set up. */
export function sidecarMemory(env: NodeJS.ProcessEnv): Memory {
  const { UNFLAP_STATE_DIR, UNFLAP_STATE_NAMESPACE: namespace, XDG_STATE_HOME } = env;
  const local = localMemory(UNFLAP_STATE_DIR || join(XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'unflap'));
  if (!namespace) return local;
  return {
    ...local,
    async openStore(): Promise<Store> {
      const { inClusterClient } = await import('../kubernetes/in-cluster.ts');
      return (await import('./stores/secrets.ts')).secretStore(inClusterClient(env), namespace);
    },
  };
}

/** Anyone who may `get` an Application can have their own files rendered under its name, as revision `streamed`. */
export function mayRemember({ project, revision }: AppContext, env: NodeJS.ProcessEnv): boolean {
  const skipped = env.UNFLAP_STATE_SKIP_PROJECTS?.match(/[^\s,]+/g) ?? ([] as string[]);
  return revision !== 'streamed' && !skipped.includes('*') && !skipped.includes(project);
}
