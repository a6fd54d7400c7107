import {
  chartOf,
  isApplication,
  isApplicationSet,
  isMigrated,
  isNative,
  isRendered,
  sourcesOf,
  textOf,
} from '../argocd/application.ts';
import { findObjects } from '../argocd/application-files.ts';
import { readParameters } from '../argocd/parameters.ts';
import { type PluginSource, pluginSource } from '../argocd/plugin-source.ts';
import { formatId, identify } from '../manifest/identity.ts';
import { stringAt } from '../manifest/path.ts';
import { type Fields, isFields, type KubeObject, type Manifest } from '../manifest/value.ts';
import { UnflapError } from '../support/errors.ts';
import type { TextFile } from '../support/files.ts';
import { withOverrides } from './overrides.ts';

/** One source of an Application, as the sidecar would be asked for it. */
export interface ApplicationSource extends PluginSource {
  /** As `ARGOCD_APP_NAME`. */
  readonly name: string;
  /** The destination namespace. */
  readonly namespace: string;
  readonly project: string;
  readonly spec: Fields;
  readonly declared: { readonly application: KubeObject; readonly source: Fields };
}

/** The Applications in these files, which must hold one. `where` is what an error calls them. */
export function readApplications(files: readonly TextFile[], where: string): Manifest[] {
  const manifests = files.flatMap(({ text, file }) => findObjects(text, file));
  const applications = manifests.filter(({ object }) => isApplication(object));
  if (applications.length > 0) return applications;
  const hasSet = manifests.some(({ object }) => isApplicationSet(object));
  const hint = hasSet ? '; "argocd appset generate -o yaml" prints the Applications of an ApplicationSet' : '';
  throw new UnflapError('usage', `holds no Application${hint}`, { file: where });
}

/** The sources that Argo CD renders, native or migrated. `root` is the local checkout. */
export function applicationSources(application: Manifest, root: string): ApplicationSource[] {
  try {
    return sourcesIn(application.object, root);
  } catch (error) {
    throw blame(error, application);
  }
}

/** Adds the object and its place to an error about it. */
export function blame(error: unknown, { object, origin }: Manifest): UnflapError {
  if (!(error instanceof UnflapError)) throw error;
  return new UnflapError(error.code, `${formatId(identify(object))}: ${error.message}`, origin);
}

/** The value of `ARGOCD_APP_NAME`. If Argo CD's namespace is not known, it is guessed from the namespace's name. */
export function instanceName(application: KubeObject): string {
  const { name, namespace } = identify(application);
  if (!namespace) return name;
  const home = stringAt(application, ['status', 'controllerNamespace']) || process.env.ARGOCD_NAMESPACE;
  return (home ? namespace === home : /argo|gitops/.test(namespace)) ? name : `${namespace}_${name}`;
}

function sourcesIn(application: KubeObject, root: string): ApplicationSource[] {
  const rendered = sourcesOf(application.spec).filter((source) => isRendered(source, application.spec));
  if (rendered.length === 0) throw new UnflapError('invalid-manifest', 'no source has a path or a chart');
  return rendered.map((source) => applicationSource(application, source, root));
}

export function applicationSource(application: KubeObject, written: Fields, root: string): ApplicationSource {
  const spec = isFields(application.spec) ? application.spec : {};
  const name = instanceName(application);
  // A pulled chart has no override files in the checkout.
  const isPulled = chartOf(written) !== undefined;
  const source = isPulled ? written : withOverrides(written, root, textOf(written, 'path'), name);
  if (!isNative(source) && !isMigrated(source))
    throw new UnflapError('usage', 'it uses another plugin, so unflap cannot render it');
  const result = pluginSource(source, sourcesOf(spec), isPulled);
  readParameters(result.parameters);
  const namespace = stringAt(spec, ['destination', 'namespace']) ?? '';
  const declared = { application, source: written };
  return { ...result, name, namespace, project: textOf(spec, 'project') || 'default', spec, declared };
}
