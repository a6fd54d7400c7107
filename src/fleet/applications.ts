import { applicationFilesAt } from '../argocd/application-files.ts';
import { ApiError, type KubernetesClient } from '../kubernetes/client.ts';
import { identify } from '../manifest/identity.ts';
import { listAt, stringAt } from '../manifest/path.ts';
import type { KubeObject } from '../manifest/value.ts';
import { instanceName, readApplications } from '../sources/application.ts';
import { UnflapError } from '../support/errors.ts';
import { readOperand } from '../support/files.ts';
import { nearestName } from '../support/suggest.ts';

const API = '/apis/argoproj.io/v1alpha1';

/** Which Applications are meant. What is left out does not narrow them down. */
export interface Selection {
  /** `NAME`, or `NAMESPACE/NAME` outside Argo CD's namespace. */
  readonly names?: readonly string[];
  /** As with `kubectl --selector`. */
  readonly selector?: string;
  readonly projects?: readonly string[];
  /** Files or folders of Applications, in place of the cluster's. */
  readonly files?: readonly string[];
}

/** As Argo CD's command line spells it. */
export function nameOf(application: KubeObject): string {
  return instanceName(application).replace('_', '/');
}

export function applicationPath(application: KubeObject): string {
  const { namespace = '', name } = identify(application);
  return `${API}/namespaces/${encodeURIComponent(namespace)}/applications/${encodeURIComponent(name)}`;
}

/** Those of every namespace. With `fallback`, someone who may not list them all gets that namespace's. */
export async function listApplications(
  client: KubernetesClient,
  { selector, fallback }: { selector?: string; fallback?: string } = {},
): Promise<KubeObject[]> {
  const list = `applications${selector ? `?labelSelector=${encodeURIComponent(selector)}` : ''}`;
  const { body } = await client.request('GET', `${API}/${list}`).catch((error) => {
    const status = error instanceof ApiError && error.status;
    if (status === 403 && fallback)
      return client.request('GET', `${API}/namespaces/${encodeURIComponent(fallback)}/${list}`);
    if (status !== 404) throw error;
    throw new UnflapError('cluster', `${client.server} has no Argo CD; name Argo CD's cluster with --context`);
  });
  return listAt(body, ['items']) as KubeObject[];
}

export async function selectApplications(
  { names = [], selector, projects, files }: Selection,
  client: KubernetesClient,
  argoCdNamespace: string,
): Promise<KubeObject[]> {
  if (files && selector)
    throw new UnflapError('usage', '--selector picks from the cluster, so it cannot go with --app');
  const all = files
    ? readApplications(applicationFilesAt(files).map(readOperand), files.join(', ')).map(({ object }) => object)
    : await listApplications(client, { selector, fallback: argoCdNamespace });
  const isCalled = (application: KubeObject, name: string): boolean =>
    [nameOf(application), `${identify(application).namespace}/${identify(application).name}`].includes(name);
  for (const name of names.filter((each) => !all.some((application) => isCalled(application, each)))) {
    const known = all.map(nameOf);
    const nearest = known.find((each) => each.endsWith(`/${name}`)) ?? nearestName(name, known);
    throw new UnflapError('usage', `there is no Application "${name}"${nearest ? `; did you mean "${nearest}"?` : ''}`);
  }
  const chosen = all
    .filter((application) => names.length === 0 || names.some((name) => isCalled(application, name)))
    .filter((application) => projects?.includes(stringAt(application, ['spec', 'project']) || 'default') ?? true);
  if (chosen.length === 0) throw new UnflapError('usage', 'no Application matches');
  return chosen;
}
