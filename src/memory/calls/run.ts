import type { Fields, Manifest } from '../../manifest/value.ts';
import type { Call, Lookup, Result } from '../../sources/intercept/call.ts';
import type { Renderer } from '../../sources/renderer.ts';
import { isInSeries, memberOf, newSeed, seriesOf } from './series.ts';

export interface KeyedCall extends Call {
  /** Helm evaluates in a fixed order, so this names the same call in every run of the same inputs. */
  readonly key: string;
}

export interface AnsweredCall extends KeyedCall {
  readonly result: Result;
}

/** One render, with the calls that it made in their order. */
export interface Run {
  readonly manifests: readonly Manifest[];
  readonly calls: readonly AnsweredCall[];
}

export interface RunOptions {
  /** With no result, the real function runs. */
  answer(call: KeyedCall): Promise<Result | undefined>;
  /** Asked where the order of a map's keys can show. By default they are sorted. */
  reversesKeys?(): Promise<boolean>;
  /** By default a lookup finds nothing, as in Argo CD. */
  lookUp?(lookup: Lookup): Fields | undefined;
}

export async function run(renderer: Renderer, options: RunOptions): Promise<Run> {
  const calls: AnsweredCall[] = [];
  const counts = new Map<string, number>();
  const series = new Map<string, { step: number; seed: Result }>();

  async function answer(call: Call, otherwise?: () => Result): Promise<Result | undefined> {
    const site = `${call.site.id} ${call.name}`;
    counts.set(site, (counts.get(site) ?? 0) + 1);
    const keyed = { ...call, key: `${site} ${counts.get(site)}` };
    const result = (await options.answer(keyed)) ?? otherwise?.();
    calls.push({ ...keyed, result: { ...result } });
    return result;
  }

  const manifests = await renderer.render({
    async answer(call) {
      if (!isInSeries(call)) return answer(call);
      const { step = 0 } = call;
      const last = series.get(call.site.id);
      const seed = last && last.step < step ? last.seed : ((await answer(seriesOf(call), newSeed)) ?? {});
      series.set(call.site.id, { step, seed });
      return memberOf(seed, call);
    },
    record: (result) => void Object.assign(calls.at(-1)?.result ?? {}, result),
    reversesKeys: options.reversesKeys ?? (async () => false),
    lookUp: (lookup) => options.lookUp?.(lookup),
  });
  return { manifests, calls };
}
