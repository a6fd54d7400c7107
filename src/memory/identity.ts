import { normalizeRepoUrl } from '../argocd/repo-url.ts';
import type { AppContext } from '../argocd/variables.ts';
import type { HelmRender } from '../sources/helm/prepare.ts';

/** Whose values these are. */
export interface Identity {
  readonly app: string;
  readonly namespace: string;
  readonly chart: string;
  readonly release: string;
}

/** Who may be served them. A name can pass from one team to another. */
export interface Owner {
  readonly project: string;
  readonly repo: string;
}

type App = Pick<AppContext, 'name' | 'project' | 'repoURL'> & Partial<AppContext>;
type Release = Pick<HelmRender, 'chartName' | 'releaseName' | 'namespace'>;

export function identityOf(app: App, { chartName, releaseName, namespace }: Release): Identity {
  return {
    app: app.name || releaseName,
    namespace: app.namespace || namespace,
    chart: chartName,
    release: releaseName,
  };
}

export function ownerOf({ project, repoURL }: App): Owner {
  return { project, repo: normalizeRepoUrl(repoURL) };
}

export function formatIdentity({ app, namespace, chart, release }: Identity): string {
  return `Application "${app}" (namespace ${namespace}, chart ${chart}, release ${release})`;
}

/** A command to paste into a shell, such as `unflap state forget shop --namespace ...`. */
export function stateCommand(action: string, identity: Identity, ...more: string[]): string {
  const { app, namespace, chart, release } = identity;
  const words = [...action.split(' '), app, '--namespace', namespace, '--chart', chart, '--release', release, ...more];
  const quote = (word: string): string => (/^[\w@:./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return `unflap state ${words.map(quote).join(' ')}`;
}

/** Adopts the Secrets on standard input for this Application. */
export function importCommand(app: App, release: Release): string {
  const { project, repo } = ownerOf(app);
  return stateCommand('import', identityOf(app, release), '--project', project, '--repo', repo, '-');
}
