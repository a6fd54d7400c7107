import { noteRevision } from '../support/outside-inputs.ts';
import { argoCdHas } from './releases.ts';

/** What Argo CD says about the Application in `ARGOCD_APP_*`. What is not known is empty. */
export interface AppContext {
  /** `<namespace>_<name>` for an Application outside Argo CD's namespace. */
  readonly name: string;
  readonly namespace: string;
  readonly project: string;
  readonly revision: string;
  readonly repoURL: string;
  readonly path: string;
  readonly targetRevision: string;
}

export function appVariables(app: AppContext): Record<string, string> {
  return {
    ARGOCD_APP_NAME: app.name,
    ARGOCD_APP_NAMESPACE: app.namespace,
    ...(argoCdHas('projectName') && { ARGOCD_APP_PROJECT_NAME: app.project }),
    ARGOCD_APP_REVISION: app.revision,
    ARGOCD_APP_REVISION_SHORT: app.revision.slice(0, 7),
    ...(argoCdHas('shortRevision8') && { ARGOCD_APP_REVISION_SHORT_8: app.revision.slice(0, 8) }),
    ARGOCD_APP_SOURCE_REPO_URL: app.repoURL,
    ARGOCD_APP_SOURCE_PATH: app.path,
    ARGOCD_APP_SOURCE_TARGET_REVISION: app.targetRevision,
  };
}

/** Expands `$X`, `${X}` and `$$` by the rules of Go's `os.Expand`: any other variable is empty. */
export function substitute(text: string, app: AppContext): string {
  const variables = new Map([...Object.entries(appVariables(app)), ['$', '$']]);
  if (text.includes('ARGOCD_APP_REVISION')) noteRevision();
  return text.replace(
    /\$(?:\{([^}]*)\}|\{|([*#$@!?\d-]|\w+))/g,
    (_, braced?: string, bare?: string) => variables.get(braced ?? bare ?? '') ?? '',
  );
}

/** The `$values` of `$values/prod.yaml`, which names another source of the Application. */
export function refPrefixOf(path: string): string | undefined {
  return /^\$(?!ARGOCD_APP_)\w[\w-]*(?=\/)/.exec(path)?.[0];
}
