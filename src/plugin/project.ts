import { isSourcePermitted, nativeRepoUrl, sourceReposOf } from '../argocd/project.ts';
import type { KubernetesClient } from '../kubernetes/client.ts';
import { needing } from '../kubernetes/permission.ts';
import { recent } from '../kubernetes/recent.ts';
import { listAt, stringAt } from '../manifest/path.ts';
import { parseYaml } from '../manifest/yaml.ts';
import { attempt } from '../support/attempt.ts';
import { UnflapError } from '../support/errors.ts';
import { shownUrl } from '../support/url.ts';

type Projects = { name: string; sourceRepos: string[] }[];

/**
 * Refuses a `chart` parameter that the project's `sourceRepos` would refuse as a source. Argo CD 2.x names no project
 * when it validates a new Application. It never syncs that render, so then any project may permit it.
 */
export async function checkChartIsPermitted(
  client: KubernetesClient,
  argoCdNamespace: string,
  project: string,
  chart: { repoURL: string; name: string },
): Promise<void> {
  const url = nativeRepoUrl(chart);
  const permits = (projects: Projects): boolean =>
    projects.some(({ name, sourceRepos }) => (!project || name === project) && isSourcePermitted(sourceRepos, url));
  // A refusal is never taken from the cache, so a corrected project holds at once.
  if (permits(await recent('projects', () => readProjects(client, argoCdNamespace), { holds: permits }))) return;
  const where = project ? `project "${project}"` : 'any project';
  const reason = `the chart repository ${shownUrl(url)} is not permitted in ${where}`;
  throw new UnflapError('confinement', `${reason}; add it to the AppProject's sourceRepos`);
}

async function readProjects(client: KubernetesClient, argoCdNamespace: string): Promise<Projects> {
  const namespace = `namespaces/${encodeURIComponent(argoCdNamespace)}`;
  const [list, settings] = await Promise.all([
    client
      .request('GET', `/apis/argoproj.io/v1alpha1/${namespace}/appprojects`)
      .catch(needing('list appprojects.argoproj.io')),
    client
      .request('GET', `/api/v1/${namespace}/configmaps/argocd-cm`, { tolerate: [404] })
      .catch(needing('get the ConfigMap argocd-cm')),
  ]);
  const projects = listAt(list.body, ['items']);
  // Argo CD goes on without global projects that it cannot read.
  const text = stringAt(settings.body, ['data', 'globalProjects']) ?? '';
  const globals = attempt(() => parseYaml(text, { file: 'argocd-cm' }));
  return projects.map((project) => ({
    name: stringAt(project, ['metadata', 'name']) ?? '',
    sourceRepos: sourceReposOf(project, projects, listAt(globals, [])),
  }));
}
