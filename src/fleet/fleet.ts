import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { DiffSettings } from '../argocd/diff-settings.ts';
import { loadKubeconfig } from '../kubernetes/kubeconfig.ts';
import { stringAt } from '../manifest/path.ts';
import { isFields, type KubeObject, type Value } from '../manifest/value.ts';
import { administeredMemory, type Memory, type StoreOptions } from '../memory/settings.ts';
import type { Destination } from '../pipeline/destination.ts';
import { readDiffSettings } from '../pipeline/diff-settings.ts';
import { withWorkspace } from '../sources/workspace.ts';
import { shownPath } from '../support/paths.ts';
import { type Selection, selectApplications } from './applications.ts';
import { type ArgoCdPlace, destinationFinder } from './destinations.ts';
import { type FetchInputs, inputFetcher } from './inputs.ts';
import { installationVariables } from './installation.ts';

/** More than there are cores, since an Application also waits for Git and the cluster. Each can take a few Helms' memory. */
const AT_ONCE = Math.min(availableParallelism() + 2, 12);

export interface FleetOptions extends Selection, StoreOptions {
  /** The context for a destination, by its name or URL in Argo CD. */
  readonly destinations?: Readonly<Record<string, string>>;
  onProgress?(step: string, done: number, total: number): void;
}

/** The chosen Applications, and what they share. */
export interface Fleet {
  readonly applications: readonly KubeObject[];
  readonly argoCd: ArgoCdPlace;
  readonly diffSettings: DiffSettings;
  readonly memory: Required<Memory>;
  readonly inputsOf: FetchInputs;
  destinationOf(application: KubeObject): Promise<Destination>;
  /** Works on a few at a time, and reports the progress. */
  each<Item, Result>(step: string, items: readonly Item[], work: (item: Item) => Promise<Result>): Promise<Result[]>;
}

/** Nothing that was fetched outlives `use`. In its report, a file is named from the root of its repository. */
export async function withFleet<Report>(
  options: FleetOptions,
  use: (fleet: Fleet) => Promise<Report>,
): Promise<Report> {
  const { env } = process;
  const kubeconfig = await loadKubeconfig();
  const context = kubeconfig.context(options.context);
  const client = kubeconfig.client(context.name);
  const applications = await selectApplications(options, client, env.ARGOCD_NAMESPACE || context.namespace || 'argocd');
  const namespace = env.ARGOCD_NAMESPACE || argoCdNamespaceOf(applications);
  const argoCd = { context: context.name, client, namespace };
  const [diffSettings, variables] = await Promise.all([
    readDiffSettings(client, namespace),
    installationVariables(client, namespace),
  ]);
  // The renderers take the administrator's settings from the environment. The user's own win.
  for (const [name, value] of Object.entries(variables)) if (value) env[name] ||= value;

  const each: Fleet['each'] = (step, items, work) => {
    const limit = pLimit(AT_ONCE);
    let done = 0;
    options.onProgress?.(step, done, items.length);
    return Promise.all(
      items.map(async (item) => {
        const result = await limit(work, item);
        options.onProgress?.(step, ++done, items.length);
        return result;
      }),
    );
  };
  return withWorkspace(async (workspace) => {
    const folder = workspace.path();
    const report = await use({
      applications,
      argoCd,
      diffSettings,
      memory: administeredMemory({ ...options, context: context.name }, env),
      inputsOf: inputFetcher(folder),
      destinationOf: destinationFinder(kubeconfig, argoCd, options.destinations),
      each,
    });
    return withTexts(report as Value, (text) => withoutFolder(text, folder)) as Report;
  });
}

function argoCdNamespaceOf(applications: readonly KubeObject[]): string {
  const first = (...path: string[]): string | undefined =>
    applications.map((each) => stringAt(each, path)).find(Boolean);
  return first('status', 'controllerNamespace') ?? first('metadata', 'namespace') ?? 'argocd';
}

function withTexts(value: Value, edit: (text: string) => string): Value {
  if (typeof value === 'string') return edit(value);
  if (Array.isArray(value)) return value.map((item) => withTexts(item, edit));
  return isFields(value)
    ? Object.fromEntries(Object.entries(value).map(([key, child]) => [key, withTexts(child, edit)]))
    : value;
}

function withoutFolder(text: string, folder: string): string {
  const inside = (spelling: string, rest: string): string =>
    rest
      .split(spelling)
      .map((part, index) => (index > 0 ? part.replace(/^\/\w+(\/)?/, (_, slash) => (slash ? '' : '.')) : part))
      .join('');
  return inside(shownPath(folder), inside(folder, text));
}
