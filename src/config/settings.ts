import type { KubeObject, Manifest } from '../manifest/value.ts';
import type { Normalized } from '../normalize.ts';

/** What the Application says. */
export interface SettingsInput {
  readonly sources: readonly { readonly directory: string; readonly repository: { readonly root: string } }[];
  /** The text of the `config` parameter. */
  readonly config?: string;
  readonly kubeVersion?: string;
}

/** What the person at the command line says. Their paths are not confined. */
export interface Choices {
  readonly enable?: readonly string[];
  readonly disable?: readonly string[];
  readonly configFile?: string;
  readonly crds?: readonly string[];
}

export interface Settings {
  /** Stands for everything here that shapes the output, but for the Kubernetes version. */
  readonly fingerprint: string;
  normalize(manifests: readonly Manifest[]): Promise<Normalized>;
  /** Whether the rule or finding that goes by these names is on, for one object or as a whole. */
  isOn(names: readonly string[], byDefault: boolean, object?: KubeObject): boolean;
}

export async function loadSettings(
  { kubeVersion }: SettingsInput,
  { enable = [], disable = [] }: Choices = {},
  environment: NodeJS.ProcessEnv = {},
): Promise<Settings> {
  const argocdVersion = environment.UNFLAP_ARGOCD_VERSION;
  return {
    fingerprint: JSON.stringify([enable, disable, argocdVersion]),
    async normalize(manifests) {
      const { normalize } = await import('../normalize.ts');
      return normalize(manifests, { enable, disable, kubeVersion, argocdVersion });
    },
    isOn: (names, byDefault) =>
      !names.some((name) => disable.includes(name)) && (byDefault || names.some((name) => enable.includes(name))),
  };
}
