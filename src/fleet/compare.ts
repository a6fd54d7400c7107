import { isMigrated } from '../argocd/application.ts';
import { diff } from '../diff/diff.ts';
import { isOnPlugin } from '../diff/object.ts';
import type { DiffReport } from '../diff/report.ts';
import type { Destination } from '../pipeline/destination.ts';
import { withDiffSettings } from '../pipeline/diff-settings.ts';
import { evaluateAll } from '../pipeline/evaluate.ts';
import type { Input } from '../pipeline/input.ts';
import { fetchLive } from '../pipeline/live.ts';
import { allWithLiveValues } from '../pipeline/live-values.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import type { Fleet } from './fleet.ts';

/** What `unflap diff` reports for one Application's sources, in as few renders as its verdict takes. */
export async function compareWithLive(
  inputs: readonly Input[],
  destination: Destination,
  fleet: Fleet,
  isDetailed: boolean,
): Promise<DiffReport> {
  return (await settledOnPlugin(inputs, destination, fleet)) ?? compareInFull(inputs, destination, fleet, isDetailed);
}

/** With what Argo CD's own settings add to each Application's. */
export function inArgoCd(evaluations: readonly Evaluation[], { diffSettings }: Fleet): Promise<Evaluation[]> {
  return Promise.all(evaluations.map((each) => withDiffSettings(each, diffSettings)));
}

/** One render with the store's values is enough to tell that an Application on the plugin settles. */
async function settledOnPlugin(
  inputs: readonly Input[],
  destination: Destination,
  fleet: Fleet,
): Promise<DiffReport | undefined> {
  if (!inputs.every(({ declared }) => declared && isMigrated(declared.source))) return undefined;
  const options = { ...destination.options, memory: fleet.memory, isDryRun: true };
  // Few people may read the store. Any other failure comes again in the full comparison.
  const served = await evaluateAll(inputs, options).catch(() => undefined);
  const report = served && diff(await inArgoCd(served, fleet), await fetchLive(served, destination));
  return report?.objects.every(({ verdict }) => verdict === 'settles') ? report : undefined;
}

async function compareInFull(
  inputs: readonly Input[],
  destination: Destination,
  fleet: Fleet,
  isDetailed: boolean,
): Promise<DiffReport> {
  const first = await evaluateAll(inputs, { ...destination.options, diagnoses: true });
  const live = await fetchLive(first, destination);
  const report = diff(await inArgoCd(first, fleet), live);
  // The live values show an edit inside a generated field, at three times the cost. That Application flaps either way.
  const flaps = report.objects.some(({ differences }) => differences.some((each) => each.class === 'generated'));
  const isKnown = flaps && !isDetailed && !first.some(isOnPlugin);
  if (isKnown || !first.some(({ changingFields }) => changingFields?.length)) return report;
  const evaluations = await allWithLiveValues(inputs, first, live, destination.options, fleet.memory);
  return diff(await inArgoCd(evaluations, fleet), live);
}
