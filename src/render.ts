import { loadInputs } from './cli/input.ts';
import { loadSettings } from './config/settings.ts';
import type { Normalized } from './rules/normalize.ts';
import type { Target } from './schema/catalog.ts';

/** The flags of `unflap render`. */
export interface RenderOptions extends Target {
  /** The Application's name, and so a chart's release name. */
  readonly name?: string;
  readonly namespace?: string;
  readonly apiVersions?: string[];
  /** For a chart: as with `helm --values`. */
  readonly valueFiles?: string[];
  /** For a chart: as with `helm --set`. */
  readonly set?: string[];
  readonly enable?: string[];
  readonly disable?: string[];
  /** Files or folders of CRDs that live elsewhere. */
  readonly crds?: string[];
  readonly allowEmpty?: boolean;
}

/** Renders a chart, a kustomization, a directory or a file, and normalizes it under its `.unflap.yaml`. */
export async function render(path: string, options: RenderOptions = {}): Promise<Normalized> {
  const { name, namespace, set, enable, disable, crds } = options;
  const flags = {
    name,
    namespace,
    set,
    values: options.valueFiles,
    'kube-version': options.kubeVersion,
    'api-versions': options.apiVersions,
    'allow-empty': options.allowEmpty,
  };
  const [input] = await loadInputs(flags, [path]);
  if (!input) throw new Error('one path is one input');
  const settings = await loadSettings(
    input,
    { enable, disable, crds },
    { UNFLAP_ARGOCD_VERSION: options.argocdVersion },
  );
  return settings.normalize(await input.render());
}
