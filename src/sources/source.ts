import type { SourceOptions } from '../argocd/source-options.ts';
import type { AppContext } from '../argocd/variables.ts';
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
}
