import { formatId, identify } from '../manifest/identity.ts';
import type { KubeObject, Manifest } from '../manifest/value.ts';
import type { Surroundings } from '../rules/draft.ts';
import type { GeneratedSettings } from '../rules/evaluation.ts';
import type { Normalized } from '../rules/normalize.ts';
import { UnflapError } from '../support/errors.ts';
import type { CrdPath } from './crd-files.ts';
import { type AppDirectory, readLayers } from './layers.ts';
import type { ConfigOptions } from './options.ts';
import { annotatedSwitch, checkNames, decide, type Switch } from './switches.ts';

/** The settings that come from the Application, or from an HTTP request. */
export interface ApplicationSettings {
  /** The folders in which to look for its `.unflap.yaml`. */
  readonly directories: readonly AppDirectory[];
  /** The text of the `config` parameter. */
  readonly config?: string;
  /** CRDs sent in a request, since a request may not name files. They are not part of the fingerprint. */
  readonly crds?: readonly KubeObject[];
}

export interface SettingsOptions extends ConfigOptions {
  /** The destination's CRDs, where the caller knows the destination. Any other CRD wins over them. */
  readonly destinationCrds?: CrdSource;
}

export interface Settings {
  /** A cache key: it changes with every setting that affects the output. */
  readonly fingerprint: string;
  readonly generated: GeneratedSettings;
  normalize(manifests: readonly Manifest[], migratedSpec?: Surroundings['migratedSpec']): Promise<Normalized>;
  /** Whether a rule or a finding is on, for one object or as a whole. Findings are on by default. */
  isOn(name: string, object?: KubeObject, byDefault?: boolean): boolean;
}

/** CRDs that live outside the render. */
export interface CrdSource {
  readonly fingerprint: string;
  /** Returns the CRDs for these objects, and possibly others. */
  load(objects: readonly KubeObject[]): Promise<readonly KubeObject[]>;
}

/** The command line overrides the Application's configuration, which overrides the sidecar's. */
export async function loadSettings(
  { directories, config, crds: crdObjects = [] }: ApplicationSettings,
  options: SettingsOptions = {},
  environment: NodeJS.ProcessEnv = {},
): Promise<Settings> {
  const { enable, disable, configFile, crds = [], kubeVersion } = options;
  const argocdVersion = options.argocdVersion ?? environment.UNFLAP_ARGOCD_VERSION;
  const { UNFLAP_CONFIG: defaultsFile, UNFLAP_CRD_DIR: mounted } = environment;
  const layers = await readLayers({ defaultsFile, apps: directories, parameter: config, configFile });
  const configs = layers.map((layer) => layer.config);
  const flags = { enable, disable };
  const switches: Switch[] = [...configs.flatMap((each) => [each, ...(each.overrides ?? [])]), flags];
  const crdSources = await openCrds(options.destinationCrds ?? (await ownCrds(environment)), [
    ...(mounted ? [{ path: mounted, name: `UNFLAP_CRD_DIR (${mounted})` }] : []),
    ...layers.flatMap(({ crdPaths }) => crdPaths),
    ...crds.map((path) => ({ path, name: `--crds ${path}` })),
  ]);

  const isOn: Settings['isOn'] = (name, object, byDefault = true) => decide(switches, name, object) ?? byDefault;

  async function normalize(
    manifests: readonly Manifest[],
    migratedSpec?: Surroundings['migratedSpec'],
  ): Promise<Normalized> {
    // Loaded only now: output that is already cached needs no rule.
    const { customRulesOf, namesUnder } = await import('./rules.ts');
    const known = namesUnder(configs);
    checkNames(flags, known, (reason) => new UnflapError('usage', reason));
    for (const manifest of manifests) checkAnnotations(manifest, known);

    const objects = manifests.map(({ object }) => object);
    const loaded = await Promise.all(crdSources.map((source) => source.load(objects)));
    return (await import('../rules/normalize.ts')).normalize(manifests, {
      kubeVersion,
      argocdVersion,
      crds: [...loaded.flat(), ...crdObjects],
      migratedSpec,
      customRules: customRulesOf(configs, argocdVersion),
      appliesTo: ({ name }, object, byDefault) => isOn(name, object, byDefault),
    });
  }

  const parts = [
    kubeVersion,
    argocdVersion,
    flags,
    layers.map(({ text }) => text),
    crdSources.map((each) => each.fingerprint),
  ];
  const generated = configs.some((each) => each.generated)
    ? (await import('./generated.ts')).generatedSettings(configs)
    : {};
  return { fingerprint: JSON.stringify(parts), generated, normalize, isOn };
}

/** If unset, the sidecar's cluster supplies CRDs only to Applications that deploy there. If `true`, to all. */
export function clusterCrdsSetting({ UNFLAP_CLUSTER_CRDS: setting }: NodeJS.ProcessEnv): boolean | undefined {
  if (!setting) return undefined;
  if (setting === 'true' || setting === 'false') return setting === 'true';
  throw new UnflapError('config', 'UNFLAP_CLUSTER_CRDS must be "true" or "false"');
}

async function ownCrds(environment: NodeJS.ProcessEnv): Promise<CrdSource | undefined> {
  if (!clusterCrdsSetting(environment)) return undefined;
  const client = (await import('../kubernetes/in-cluster.ts')).inClusterClient(environment);
  const { listedCrds, listOwnCrds } = await import('./cluster-crds.ts');
  return listedCrds(client, await listOwnCrds(client));
}

/** Lowest precedence first. */
async function openCrds(destination: CrdSource | undefined, paths: readonly CrdPath[]): Promise<CrdSource[]> {
  return [
    ...(destination ? [destination] : []),
    ...(paths.length > 0 ? paths.map((await import('./crd-files.ts')).crdsAt) : []),
  ];
}

function checkAnnotations({ object, origin }: Manifest, known: readonly string[]): void {
  checkNames(annotatedSwitch(object), known, (reason, [list]) => {
    return new UnflapError('config', `annotation unflap/${list} of ${formatId(identify(object))}: ${reason}`, origin);
  });
}
