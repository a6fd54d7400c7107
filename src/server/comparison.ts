import { diff } from '../diff/diff.ts';
import type { ApplicationDiff, Difference, ObjectDiff } from '../diff/report.ts';
import { formatId, identify } from '../manifest/identity.ts';
import type { Manifest, Value } from '../manifest/value.ts';
import { toYaml } from '../manifest/write.ts';
import type { Input } from '../pipeline/input.ts';
import { withLiveValues } from '../pipeline/live-values.ts';
import type { PipelineOptions } from '../pipeline/options.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { UnflapError } from '../support/errors.ts';
import { type Problem, toProblem } from './problem.ts';

export interface LiveState extends Omit<ObjectDiff, 'differences'> {
  /** Their values are text. */
  readonly differences: readonly (Difference & { readonly desired?: string; readonly live?: string })[];
}

/** The desired objects against the live ones, for the page. */
export interface Comparison {
  readonly applications?: readonly Pick<ApplicationDiff, 'name' | 'mode' | 'argoCd' | 'verdict' | 'remedies'>[];
  readonly objects?: readonly LiveState[];
  /** Why the live objects cannot be used. The rest of the preview does not depend on them. */
  readonly liveProblem?: Problem;
}

export async function compare(
  inputs: readonly Input[],
  evaluations: readonly Evaluation[],
  readLive: () => readonly Manifest[],
  options: PipelineOptions,
): Promise<Comparison> {
  try {
    const live = readLive();
    const comparable: Evaluation[] = [];
    for (const [index, input] of inputs.entries()) {
      const shown = evaluations[index] as Evaluation;
      const again = await withLiveValues({ ...input, rendered: undefined }, shown, live, options);
      // The page pairs each result with the object at the same position.
      comparable.push(again.normalized.manifests.length === shown.normalized.manifests.length ? again : shown);
    }
    const { applications, objects } = diff(comparable, live);
    if (objects.every(({ status }) => status === 'missing' || status === 'skipped')) throw noMatch(live);
    return { applications, objects: objects.map(liveState) };
  } catch (error) {
    if (!(error instanceof UnflapError)) throw error;
    return { liveProblem: toProblem(error) };
  }
}

function noMatch([first]: readonly Manifest[]): UnflapError {
  const reason = first
    ? `No live object has the kind, name and namespace of an object here. The first is ${formatId(identify(first.object))}.`
    : 'There are no objects in it.';
  return new UnflapError('usage', `${reason} Check kubectl's context and namespace.`);
}

function liveState(object: ObjectDiff): LiveState {
  return { ...object, differences: object.differences.map((each) => ({ ...each, ...asText(each) })) };
}

function asText({ desired, live }: Difference): Record<'desired' | 'live', string | undefined> {
  // YAML may quote a file into one long line, and two files are best compared line by line.
  if (typeof desired === 'string' && typeof live === 'string' && (desired + live).includes('\n')) {
    return { desired, live };
  }
  const show = (value: Value | undefined): string | undefined =>
    value === undefined ? value : toYaml(value).trimEnd();
  return { desired: show(desired), live: show(live) };
}
