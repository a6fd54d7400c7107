import type { AppContext } from '../argocd/variables.ts';
import type { Release } from '../sources/renderer.ts';
import { digest } from '../support/digest.ts';
import type { Key } from './stores/store.ts';

export const RECORDS = 'records';

/** Whose values these are. */
export interface Identity {
  readonly app: string;
  readonly namespace: string;
  readonly chart: string;
  readonly release: string;
}

type App = Pick<AppContext, 'name' | 'namespace' | 'project' | 'repoURL'>;

export function identityOf(app: App, { chart, name, namespace }: Release): Identity {
  return { app: app.name || name, namespace: app.namespace || namespace, chart, release: name };
}

export function recordKey({ app, namespace, chart, release }: Identity): Key {
  return { folder: RECORDS, name: digest([app, namespace, chart, release]) };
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
