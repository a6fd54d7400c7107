import { diff } from '../diff/diff.ts';
import type { DiffReport } from '../diff/report.ts';
import { loadKubeconfig } from '../kubernetes/kubeconfig.ts';
import { identify } from '../manifest/identity.ts';
import type { Manifest } from '../manifest/value.ts';
import type { Memory } from '../memory/settings.ts';
import { administeredMemory } from '../memory/settings.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { learnDestination } from './destination.ts';
import { readDiffSettings, withDiffSettings } from './diff-settings.ts';
import { evaluateAll } from './evaluate.ts';
import { fetchLive, readLive } from './live.ts';
import { allWithLiveValues } from './live-values.ts';
import { loadInputs } from './load.ts';
import type { PipelineOptions } from './options.ts';

/** Compares with the live objects in these files, or else with those in a context's cluster. */
export async function compareWithLive(
  paths: string[],
  options: PipelineOptions,
  live?: string[],
  context?: string,
): Promise<DiffReport> {
  /** Renders once to learn which objects `liveOf` must fetch, then again with their live generated values. */
  async function evaluateAgainst(
    target: PipelineOptions,
    liveOf: (evaluations: Evaluation[]) => Manifest[] | Promise<Manifest[]>,
    store?: Memory,
  ): Promise<[Evaluation[], Manifest[]]> {
    const inputs = await loadInputs(paths, target);
    const first = await evaluateAll(inputs, { ...target, diagnoses: true });
    const objects = await liveOf(first);
    return [await allWithLiveValues(inputs, first, objects, target, store), objects];
  }
  if (live) return diff(...(await evaluateAgainst(options, () => readLive(live))));

  const kubeconfig = await loadKubeconfig();
  const client = kubeconfig.client(context);
  const destination = await learnDestination(client);
  const [evaluations, objects] = await evaluateAgainst(
    { ...destination.options, ...options },
    (first) => fetchLive(first, destination, kubeconfig.context(context).namespace),
    administeredMemory({ context }, process.env),
  );
  const application = evaluations[0]?.declared?.application;
  const home = process.env.ARGOCD_NAMESPACE || (application && identify(application).namespace) || 'argocd';
  const settings = await readDiffSettings(client, home);
  return diff(await Promise.all(evaluations.map((each) => withDiffSettings(each, settings))), objects);
}
