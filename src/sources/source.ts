import type { ChartReference, SourceOptions } from '../argocd/source-options.ts';
import type { AppContext } from '../argocd/variables.ts';
import type { NamedFile } from './helm/chart-files.ts';
import type { Repository } from './repository.ts';

/** A chart, a kustomization or a directory of manifests, with all that its render depends on. */
export interface Source {
  /** Absolute, with symbolic links resolved. */
  readonly directory: string;
  readonly repository: Repository;
  readonly options: SourceOptions;
  readonly app: AppContext;
  readonly kubeVersion: string | undefined;
  readonly apiVersions: readonly string[];
  /** On a user's machine. It pulls the charts for which the administrator gives no credential. */
  readonly helm?: UserHelm;
}

/** Helm with the user's own repositories and registry logins. */
export interface UserHelm {
  pull(chart: ChartReference): Promise<NamedFile>;
  /** The URL of the repository that a dependency names with `@name`. */
  urlOf(name: string): Promise<string | undefined>;
}
