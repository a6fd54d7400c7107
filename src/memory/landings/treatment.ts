import { toJson } from '../../manifest/write.ts';
import type { GeneratedPolicy } from '../../rules/evaluation.ts';
import { groupBy } from '../../support/group-by.ts';
import { collapsePem } from '../calls/certificates.ts';
import { kindOf } from '../calls/functions.ts';
import type { AnsweredCall } from '../calls/run.ts';
import { isSecretData, isTag } from './fields.ts';
import type { Landing } from './landings.ts';
import type { Search } from './search.ts';

/** A call, where it lands, and what is to become of its result. */
export interface PlacedCall {
  readonly call: AnsweredCall;
  /** An `unused` result shows nowhere, or only through a checksum. It need only be the same each time. */
  readonly treatment: 'kept' | 'renewed' | 'unused';
  readonly landings: readonly Landing[];
  /** The calls whose results are among its arguments, such as a certificate's authority. */
  readonly inputs: readonly AnsweredCall[];
  /** Where the kept results land that it is an input of. It is known by those even if it shows nowhere itself. */
  readonly feeds: readonly Landing[];
}

/** In the order of the calls. */
export function placeCalls(
  calls: readonly AnsweredCall[],
  all: readonly Landing[],
  search: Search,
  policy: GeneratedPolicy | undefined,
): PlacedCall[] {
  const byCall = groupBy(all, ({ call }) => call);
  const fed = new Map<AnsweredCall, Landing[]>();
  const landedSites = new Set(all.map(({ call }) => call.site.id));
  const placed = calls.toReversed().map((call): PlacedCall => {
    const [landings, feeds] = [byCall.get(call) ?? [], fed.get(call) ?? []];
    const found = search(collapsePem(toJson(call.args))).flatMap(({ origins }) => origins.map((origin) => origin.call));
    const inputs = [...new Set(found)].filter((input) => calls.indexOf(input) < calls.indexOf(call));
    // If another call of this site shows in the output, this one only feeds a checksum.
    const isStamp = (call.name === 'now' || call.site.isInMetadata) && !landedSites.has(call.site.id);
    const unlanded = isStamp && isRenewable(call) ? 'renewed' : 'unused';
    const treatment = feeds.length > 0 ? 'kept' : landings.length > 0 ? treatmentAt(call, landings, policy) : unlanded;
    for (const input of treatment === 'kept' ? inputs : []) {
      fed.set(input, [...(fed.get(input) ?? []), ...landings, ...feeds]);
    }
    return { call, treatment, landings, inputs, feeds };
  });
  return placed.reverse();
}

function treatmentAt(call: AnsweredCall, landings: readonly Landing[], policy?: GeneratedPolicy): 'kept' | 'renewed' {
  const configured = landings.map(({ manifest, path }) => policy?.(manifest.object, path));
  if (!isRenewable(call) || configured.includes('keep')) return 'kept';
  if (configured.includes('renew')) return 'renewed';
  if (landings.some(isSecretData)) return 'kept';
  const namesObject = landings.some(
    ({ path }) => path.length === 2 && /^metadata,(?:generateN|n)ame$/.test(path.join()),
  );
  const isName = ({ path }: Landing): boolean =>
    namesObject && path[0] !== 'data' && /name$/i.test(String(path.at(-1)));
  return call.name === 'now' || landings.every((landing) => isTag(landing) || isName(landing)) ? 'renewed' : 'kept';
}

/** Keys, certificates and hashes are always kept. */
function isRenewable({ name }: AnsweredCall): boolean {
  return ['text', 'integer', 'time'].includes(kindOf(name));
}
