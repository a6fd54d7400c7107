import { identify } from '../manifest/identity.ts';
import type { Fields, Manifest } from '../manifest/value.ts';
import type { EmptyLookup } from '../rules/evaluation.ts';
import type { Lookup } from '../sources/intercept/call.ts';
import type { Renderer } from '../sources/renderer.ts';
import { imitate } from './calls/functions.ts';
import { run } from './calls/run.ts';
import type { Round } from './round.ts';

/** The chart's lookups. One more run, in which they find the chart's own objects, shows which of those they guard. */
export async function emptyLookupsOf(renderer: Renderer, { lookups, standIns }: Round): Promise<EmptyLookup[]> {
  const targetIn = (manifests: readonly Manifest[], { kind, name }: Lookup): Fields | undefined =>
    manifests.find(({ object }) => object.kind === kind && identify(object).name === name)?.object;
  const find = (lookup: Lookup): Fields | undefined => targetIn(standIns.manifests, lookup);
  const upgraded = lookups.some(find)
    ? await run(renderer, { answer: async (call) => imitate(call, call.key), lookUp: find }).catch(() => standIns)
    : standIns;
  const found = lookups.map((lookup) => {
    const { site, kind, namespace, name } = lookup;
    const guardsObject = find(lookup) !== undefined && !targetIn(upgraded.manifests, lookup);
    return { kind, namespace, name, template: { file: site.file, line: site.line }, guardsObject };
  });
  return [
    ...new Map(found.map((lookup) => [JSON.stringify([lookup.kind, lookup.namespace, lookup.name]), lookup])).values(),
  ];
}
