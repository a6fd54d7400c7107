import { listedCrds } from '../config/cluster-crds.ts';
import { inClusterClient } from '../kubernetes/in-cluster.ts';
import { mayRemember, sidecarMemory } from '../memory/settings.ts';
import { type DesiredState, desiredState } from '../pipeline/desired-state.ts';
import { askCluster, type ClusterFacts } from './cluster.ts';
import { readRequest } from './environment.ts';

/** Answers Argo CD's request, which is a working directory and an environment. `facts` saves asking the cluster. */
export async function generate(directory: string, env: NodeJS.ProcessEnv, facts?: ClusterFacts): Promise<DesiredState> {
  const cluster = facts ?? (await askCluster(env));
  const { source, config } = await readRequest(directory, env, {
    project: cluster?.project,
    generatePaths: cluster?.match.kind === 'matched' ? cluster.match.application.generatePaths : undefined,
  });
  const memory = mayRemember({ ...source.app, project: cluster?.likelyProject ?? source.app.project }, env)
    ? sidecarMemory(env)
    : undefined;
  return desiredState(source, config, {
    kubeVersion: source.kubeVersion,
    memory,
    match: cluster?.match,
    destinationCrds: cluster && listedCrds(inClusterClient(env), cluster.crds),
  });
}
