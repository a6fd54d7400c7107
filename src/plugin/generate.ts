import { mayRemember, sidecarMemory } from '../memory/settings.ts';
import { desiredState } from '../pipeline/desired-state.ts';
import { readRequest } from './environment.ts';

/** Answers Argo CD's request, which is a working directory and an environment. */
export async function generate(directory: string, env: NodeJS.ProcessEnv): Promise<string | Buffer> {
  const { source, config } = await readRequest(directory, env);
  const memory = mayRemember(source.app, env) ? sidecarMemory(env) : undefined;
  return desiredState(source, config, { kubeVersion: source.kubeVersion, memory });
}
