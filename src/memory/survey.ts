import type { GeneratedPolicy } from '../rules/evaluation.ts';
import type { Renderer } from '../sources/renderer.ts';
import { groupBy } from '../support/group-by.ts';
import { vary } from './calls/functions.ts';
import { type Run, run } from './calls/run.ts';
import { isSecretData } from './landings/fields.ts';
import { findLandings, type Landing, type Namer, namerFor, type Trace } from './landings/landings.ts';
import { searchFor } from './landings/search.ts';
import { traceDerived, unexplained } from './landings/trace.ts';
import { type PlacedCall, placeCalls } from './landings/treatment.ts';
import { type Plan, standInOf } from './plan/plan.ts';
import type { Round } from './round.ts';

/** Where the calls of a render land. It rests on stand-ins alone, so it tells nothing of a kept value. */
export interface Survey {
  readonly calls: readonly PlacedCall[];
  readonly landings: readonly Landing[];
  readonly namer: Namer;
  /** It took further runs, which find what a search cannot. */
  readonly isThorough: boolean;
}

export interface SurveyOptions {
  /** The Application's own namespaces. */
  readonly homes: readonly string[];
  readonly policy?: GeneratedPolicy;
}

export async function surveyRound(
  renderer: Renderer,
  { standIns, real }: Round,
  plan: Plan,
  { homes, policy }: SurveyOptions,
  isThorough: boolean,
): Promise<Survey> {
  const search = searchFor(standIns.calls);
  const namer = namerFor(search, homes);
  const surveyWith = (traces: readonly Trace[]): Omit<Survey, 'isThorough'> => {
    const landings = findLandings(standIns.manifests, search, traces, namer);
    return { calls: placeCalls(standIns.calls, landings, search, policy), landings, namer };
  };

  const quick = surveyWith([]);
  const isUnaccounted = ({ call, treatment, landings }: PlacedCall): boolean => {
    const planned = plan.roles.get(call.key)?.treatment ?? treatment;
    return landings.length === 0 && (call.name === 'randInt' || (planned !== 'unused' && planned !== treatment));
  };
  if (!isThorough && !quick.calls.some(isUnaccounted) && !unexplained(standIns, real).some(isSecretData)) {
    return { ...quick, isThorough: false };
  }
  const rerun = (varied: ReadonlySet<string>): Promise<Run> =>
    run(renderer, {
      answer: async (call) =>
        varied.has(call.key) ? vary(call, standInOf(call, plan), `other ${call.key}`) : standInOf(call, plan),
    });
  // The calls that the last trace found are tried one by one, and all others at once.
  const wasTraced = ({ call, landings }: PlacedCall): boolean =>
    landings.length === 0 && plan.roles.get(call.key)?.treatment === 'kept';
  const traces: Trace[] = [];
  for (const group of groupBy(quick.calls, (placed) => wasTraced(placed) && placed).values()) {
    traces.push(
      ...(await traceDerived(
        standIns,
        rerun,
        group.map(({ call }) => call),
      )),
    );
  }
  return { ...surveyWith(traces), isThorough: true };
}
