import { type ApplicationMatch, matchApplication, placeOf } from '../argocd/live-application.ts';
import type { AppContext } from '../argocd/variables.ts';
import type { KubernetesClient } from '../kubernetes/client.ts';
import { needing } from '../kubernetes/permission.ts';
import type { Value } from '../manifest/value.ts';

/** Fetches the Application that a request is for. It is never cached, because access checks depend on it. */
export async function findApplication(
  client: KubernetesClient,
  argoCdNamespace: string,
  request: AppContext,
  parameters: readonly Value[],
  ownClusterNames: readonly string[],
): Promise<ApplicationMatch> {
  const { namespace, name } = placeOf(request.name, argoCdNamespace);
  // Argo CD validates an Application before Kubernetes has checked its name.
  if (![namespace, name].every((part) => /^[a-z\d][a-z\d.-]*$/.test(part))) return { kind: 'absent' };
  const { status, body } = await client
    .request('GET', `/apis/argoproj.io/v1alpha1/namespaces/${namespace}/applications/${name}`, { tolerate: [404] })
    .catch(needing('get applications.argoproj.io'));
  return matchApplication(status === 404 ? undefined : body, request, parameters, ownClusterNames);
}
