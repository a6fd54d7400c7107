import { isDeepStrictEqual } from 'node:util';
import { listAt, stringAt, valueAt } from '../manifest/path.ts';
import type { Fields, Value } from '../manifest/value.ts';
import { clusterKey, clusterOf, isRendered, OWN_CLUSTER, sourcesOf, textOf } from './application.ts';
import { GENERATE_PATHS } from './generate-paths.ts';
import { normalizeRepoUrl } from './repo-url.ts';
import type { AppContext } from './variables.ts';

/** An Application as the cluster holds it. */
export interface LiveApplication {
  readonly uid: string;
  readonly name: string;
  /** The Application's own namespace, not the destination's. */
  readonly namespace: string;
  readonly project: string;
  readonly spec: Fields;
  /** The destination's URL or name. The sidecar's own cluster is always `OWN_CLUSTER`. */
  readonly cluster: string;
  readonly isOwnCluster: boolean;
  readonly deployed: readonly DeployedResource[];
  /** The commits and chart versions that it has been synced to, as far as its history goes. */
  readonly syncedRevisions: readonly string[];
  /** Its manifest-generate-paths annotation, or empty. */
  readonly generatePaths: string;
}

export interface DeployedResource {
  readonly group: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** False where the status says only OutOfSync, which from Argo CD 3.0 on can also mean "not created yet". */
  readonly isCertain: boolean;
}

/**
 * Which Application a render request is for. Argo CD validates a new or edited Application by rendering it before it is
 * saved, under its name without the namespace. From 3.0 on, that cached output is then used to sync the Application of
 * that name in Argo CD's own namespace. The user who asked for the validation sees only the errors.
 */
export type ApplicationMatch =
  /** No Application has the name: a new one is being validated, or one in another namespace. */
  | { readonly kind: 'absent' }
  /** One has the name but not this source, project or destination namespace: an edit of it, or someone else's. */
  | { readonly kind: 'namesake'; readonly application: LiveApplication }
  | ({ readonly kind: 'matched'; readonly application: LiveApplication } & RenderedSource);

/** The Application of the request's name, even if it is only a namesake. */
export function applicationIn(match: ApplicationMatch | undefined): LiveApplication | undefined {
  return match?.kind === 'absent' ? undefined : match?.application;
}

/** Whether the request is for what an Application deploys, and not a preview or a validation. Outside a cluster it is. */
export function isTrackedRequest(match: ApplicationMatch | undefined): boolean {
  return !match || (match.kind === 'matched' && !match.isPreview);
}

interface RenderedSource {
  /** From the spec, or from a rollback that is under way. */
  readonly source: Fields;
  /** Its place in that list of sources. */
  readonly sourceIndex: number;
  /** A revision that the Application neither tracks nor is being synced to. */
  readonly isPreview: boolean;
}

/** Splits `ARGOCD_APP_NAME` into namespace and name. A Kubernetes name never has an underscore. */
export function placeOf(instanceName: string, argoCdNamespace: string): { namespace: string; name: string } {
  const at = instanceName.indexOf('_');
  return { namespace: at < 0 ? argoCdNamespace : instanceName.slice(0, at), name: instanceName.slice(at + 1) };
}

/** Checks a request against the Application of that name. `ownNames` are aliases of the sidecar's cluster. */
export function matchApplication(
  object: Value | undefined,
  request: AppContext,
  parameters: readonly Value[],
  ownNames: readonly string[],
): ApplicationMatch {
  if (object === undefined) return { kind: 'absent' };
  const application = describe(object, ownNames);
  // A render of uploaded files also has no namespace in its name, and the sender sees the output. So it matches only if
  // the request names the project.
  const isInProject = request.project ? request.project === application.project : request.revision !== 'streamed';
  const hasNamespace = request.namespace === (stringAt(application.spec, ['destination', 'namespace']) ?? '');
  const rendered = isInProject && hasNamespace ? findSource(object, request, parameters) : undefined;
  return rendered ? { kind: 'matched', application, ...rendered } : { kind: 'namesake', application };
}

function describe(object: Value, ownNames: readonly string[]): LiveApplication {
  const text = (...path: string[]): string => stringAt(object, path) ?? '';
  const spec = (valueAt(object, ['spec']) ?? {}) as Fields;
  const destination = clusterOf(spec) ?? '';
  const cluster = ownNames.map(clusterKey).includes(destination) ? OWN_CLUSTER : destination;
  return {
    uid: text('metadata', 'uid'),
    name: text('metadata', 'name'),
    namespace: text('metadata', 'namespace'),
    project: text('spec', 'project') || 'default',
    spec,
    cluster,
    isOwnCluster: cluster === OWN_CLUSTER,
    generatePaths: text('metadata', 'annotations', GENERATE_PATHS),
    deployed: deployedBy(valueAt(object, ['status'])),
    syncedRevisions: syncedRevisionsOf(valueAt(object, ['status'])),
  };
}

function findSource(object: Value, request: AppContext, parameters: readonly Value[]): RenderedSource | undefined {
  const sync = valueAt(object, ['operation', 'sync']);
  const isDryRun = valueAt(sync, ['dryRun']) === true;
  const candidates = [valueAt(object, ['spec']), sync].flatMap((holder) =>
    sourcesOf(holder).flatMap((source, sourceIndex) => {
      const own = listAt(source, ['plugin', 'parameters']);
      const isSame =
        isRendered(source, holder) &&
        normalizeRepoUrl(textOf(source, 'repoURL')) === normalizeRepoUrl(request.repoURL) &&
        textOf(source, 'path') === request.path &&
        isDeepStrictEqual(pulledChart(own), pulledChart(parameters));
      // A preview replaces the target revision. A sync to a given revision leaves it as it is.
      const isTracked = textOf(source, 'targetRevision') === request.targetRevision && !(isDryRun && holder === sync);
      // .argocd-source.yaml can override the other parameters, so they only rank the sources and need not match.
      const likeness = (isDeepStrictEqual(valuesOf(own), valuesOf(parameters)) ? 2 : 0) + (isTracked ? 1 : 0);
      return isSame ? [{ source, sourceIndex, isTracked, likeness }] : [];
    }),
  );
  const [best] = candidates.sort((left, right) => right.likeness - left.likeness);
  if (!best) return undefined;
  const compared = valueAt(object, ['status', 'sync']);
  const current = [stringAt(compared, ['revision']), ...listAt(compared, ['revisions'])];
  const isTrial = request.revision === 'streamed' || (isDryRun && !current.includes(request.revision));
  return { source: best.source, sourceIndex: best.sourceIndex, isPreview: isTrial || !best.isTracked };
}

/** The repository and the name in the `chart` parameter. */
export function pulledChart(parameters: readonly Value[]): { repoURL: string; name: string } | undefined {
  const chart = parameters.find((parameter) => stringAt(parameter, ['name']) === 'chart');
  const repoURL = stringAt(chart, ['map', 'repoURL']);
  return repoURL ? { repoURL, name: stringAt(chart, ['map', 'name']) ?? '' } : undefined;
}

/** Argo CD spells an empty value in several ways. */
function valuesOf(parameters: readonly Value[]): Value[] {
  return parameters.map((parameter) => [
    stringAt(parameter, ['name']) ?? '',
    stringAt(parameter, ['string']) ?? '',
    [...listAt(parameter, ['array'])],
    valueAt(parameter, ['map']) ?? {},
  ]);
}

/** `status.resources` lists what is desired beside what is live. The last sync's result adds the hooks. */
function deployedBy(status: Value | undefined): DeployedResource[] {
  const found = new Map<string, DeployedResource>();
  const add = (resource: Value, isCertain: boolean): void => {
    const text = (field: string): string => stringAt(resource, [field]) ?? '';
    const id = { group: text('group'), kind: text('kind'), namespace: text('namespace'), name: text('name') };
    found.set(JSON.stringify(id), { ...id, isCertain });
  };
  const isSynced = (resource: Value): boolean => stringAt(resource, ['status']) === 'Synced';
  const marksMissing = stringAt(status, ['resourceHealthSource']) !== 'appTree';
  const operation = valueAt(status, ['operationState']);
  const wasDryRun = valueAt(operation, ['operation', 'sync', 'dryRun']) === true;
  const applied = wasDryRun ? [] : listAt(operation, ['syncResult', 'resources']).filter(isSynced);
  const hasSynced = applied.length > 0 || listAt(status, ['history']).length > 0;

  for (const resource of listAt(status, ['resources'])) {
    if (stringAt(resource, ['health', 'status']) === 'Missing') continue;
    const isCertain = marksMissing || isSynced(resource) || valueAt(resource, ['requiresPruning']) === true;
    if (isCertain || hasSynced) add(resource, isCertain);
  }
  for (const resource of applied) add(resource, true);
  return [...found.values()];
}

/** Includes the last sync: one that failed halfway is not in the history, but did apply objects. */
function syncedRevisionsOf(status: Value | undefined): string[] {
  const isDryRun = valueAt(status, ['operationState', 'operation', 'sync', 'dryRun']) === true;
  const syncs = [
    ...listAt(status, ['history']),
    isDryRun ? undefined : valueAt(status, ['operationState', 'syncResult']),
  ];
  return syncs
    .flatMap((sync) => [stringAt(sync, ['revision']), ...listAt(sync, ['revisions'])])
    .filter((revision) => typeof revision === 'string');
}
