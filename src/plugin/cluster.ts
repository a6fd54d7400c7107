import { type ApplicationMatch, applicationIn, pulledChart } from '../argocd/live-application.ts';
import type { CrdEntry } from '../config/cluster-crds.ts';
import { inClusterClient, ownAccount } from '../kubernetes/in-cluster.ts';
import { listAt, stringAt } from '../manifest/path.ts';
import { digest } from '../support/digest.ts';
import { findApplication } from './application.ts';
import { destinationCrds } from './destination-crds.ts';
import { apiVersionsIn, appIn, parametersIn } from './environment.ts';

/** What the cluster says about one request. It is plain data, so it can be sent to another process. */
export interface ClusterFacts {
  readonly match: ApplicationMatch;
  /** From the request or, on Argo CD 2.x, from the matched Application. Empty when neither tells. */
  readonly project: string;
  /**
   * `project`, or else that of an Application with the same name and destination namespace. Use it only to deny access.
   */
  readonly likelyProject: string;
  readonly crds: readonly CrdEntry[];
  /** A digest of the facts that can change the output. A sync or a refresh does not change it. */
  readonly fingerprint: string;
}

/** Throws if the project forbids the request. Undefined outside a cluster. */
export async function askCluster(env: NodeJS.ProcessEnv): Promise<ClusterFacts | undefined> {
  if (!env.KUBERNETES_SERVICE_HOST || !env.ARGOCD_APP_NAME) return undefined;
  const client = inClusterClient(env);
  const argoCdNamespace = env.UNFLAP_ARGOCD_NAMESPACE || ownAccount(env).namespace;
  const request = appIn(env);
  const parameters = listAt(parametersIn(env), []);
  const ownNames = env.UNFLAP_OWN_CLUSTER?.match(/[^\s,]+/g) ?? [];

  const match = await findApplication(client, argoCdNamespace, request, parameters, ownNames);
  const application = applicationIn(match);
  // A matching name is not enough: anyone could get a project's credentials by validating an Application of that name.
  const project = request.project || (match.kind === 'matched' ? match.application.project : '');
  const isLikely = stringAt(application?.spec, ['destination', 'namespace']) === request.namespace;
  const likelyProject = project || (isLikely && application?.project) || '';
  const chart = pulledChart(parameters);
  if (chart) await (await import('./project.ts')).checkChartIsPermitted(client, argoCdNamespace, likelyProject, chart);
  const crds = await destinationCrds(client, application, apiVersionsIn(env), env);

  const rendered = match.kind === 'matched' && [match.sourceIndex, match.isPreview, match.application.generatePaths];
  const identity = [
    match.kind,
    rendered,
    project,
    likelyProject,
    application?.uid,
    application?.project,
    application?.cluster,
  ];
  const fingerprint = digest([JSON.stringify(identity), ...crds.map(({ revision }) => revision)]);
  return { match, project, likelyProject, crds, fingerprint };
}
