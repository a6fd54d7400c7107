import { digest } from '../../support/digest.ts';
import { groupBy } from '../../support/group-by.ts';
import { kindOf } from '../calls/functions.ts';
import { describe, headingsOf, type Landing } from '../landings/landings.ts';
import type { PlacedCall } from '../landings/treatment.ts';
import type { KeptValue, Place, StateRecord } from '../stores/record.ts';

/** A place that this render has. `value` is the kept value that it belongs to, if one was there before. */
export interface Claim {
  readonly placed: PlacedCall;
  readonly landing: Landing;
  readonly place: Place;
  value?: KeptValue;
}

/** As in `user=ann` or `CREATE USER 'ann'`. */
const NAMED_USER = /\b(?:user|username|login|name)\W+\w+/gi;

interface Known {
  readonly place: Place;
  readonly value: KeptValue;
}

/** `doubts` are the fields in which a value has gone and another has come, and nothing tells whether they are one. */
export function claimPlaces(
  calls: readonly PlacedCall[],
  { values, salt, isRenamed }: StateRecord,
  origin: string,
  permitOf: (field: string, choices: readonly ('keep' | 'renew')[]) => string | undefined,
): { claims: Claim[]; doubts: string[] } {
  const groupOf = ({ place }: Known | Claim): string => `${describe(place)} ${place.role}`;
  const known = values.flatMap((value) => value.places.map((place) => ({ place, value })));
  const knownByGroup = groupBy(known, groupOf);
  const claims = claimsOf(calls, salt, origin);
  const doubts: string[] = [];

  function settle(candidates: readonly Known[], present: readonly Claim[], goesByOrder: boolean): void {
    const { gone, come } = pairWithin(candidates, present);
    const field = come[0] && describe(come[0].place);
    if (!field || gone.length === 0) return;
    const isEven = gone.length === come.length;
    const permit = isEven && goesByOrder ? 'keep' : permitOf(field, isEven ? ['keep', 'renew'] : ['renew']);
    if (permit === 'keep') for (const [index, claim] of come.entries()) claim.value = gone[index]?.value;
    if (!permit) doubts.push(field);
  }

  for (const [group, present] of groupBy(claims, groupOf)) settle(knownByGroup.get(group) ?? [], present, false);
  if (isRenamed) {
    const inAnyObject = ({ place }: Known | Claim): string =>
      `${place.object.split(' ')[0]} ${place.field} ${place.role}`;
    const taken = new Set(claims.map(({ value }) => value));
    const left = groupBy(
      known.filter(({ place, value }) => place.isCurrent && !taken.has(value)),
      inAnyObject,
    );
    const unclaimed = groupBy(
      claims.filter(({ value }) => !value),
      inAnyObject,
    );
    for (const [group, present] of unclaimed) settle(left.get(group) ?? [], present, true);
  }
  return { claims, doubts };
}

/** Pairs the places of one field by each key in turn, wherever that key names one value on either side. */
function pairWithin(known: readonly Known[], present: readonly Claim[]): { gone: Known[]; come: Claim[] } {
  // Each item of a loop has its own value, unless the field holds one value and nothing else.
  const isSole = present.length === 1 && present[0]?.landing.route.every(({ lines }) => lines.join() === '*');
  const isOtherItem = ({ place }: Known | Claim, others: readonly (Known | Claim)[]): boolean => {
    const alike = others.filter((other) => other.place.source === place.source && other.place.item);
    return (
      !isSole && Boolean(place.item) && alike.length > 0 && alike.every((other) => other.place.item !== place.item)
    );
  };
  let gone = known.filter((entry) => !isOtherItem(entry, present));
  let come = present.filter((claim) => !isOtherItem(claim, known));

  for (const index of present[0]?.place.keys.keys() ?? []) {
    const keyOf = ({ place }: Known | Claim): string | undefined => place.keys[index];
    const candidates = groupBy(gone, keyOf);
    for (const [key, [claim, rival]] of groupBy(come, keyOf)) {
      const matches = candidates.get(key) ?? [];
      const current = matches.filter(({ place }) => place.isCurrent);
      const [value, other] = new Set((current.length > 0 ? current : matches).map((match) => match.value));
      if (key && claim && !rival && !other) claim.value = value;
    }
    const taken = new Set(present.map(({ value }) => value));
    [gone, come] = [gone.filter(({ value }) => !taken.has(value)), come.filter(({ value }) => !value)];
  }
  // A second copy of a value that is already matched is no new value.
  const settled = new Set(present.flatMap(({ value, placed }) => (value ? placed : [])));
  return { gone: gone.filter(({ place }) => place.isCurrent), come: come.filter(({ placed }) => !settled.has(placed)) };
}

function claimsOf(calls: readonly PlacedCall[], salt: string, origin: string): Claim[] {
  // A line can hold a password that the user set.
  const hash = (...texts: string[]): string => digest([salt, ...texts]).slice(0, 12);
  const drafts = calls.flatMap((placed) =>
    [...placed.landings, ...placed.feeds].map((landing, index) => {
      const role = `${kindOf(placed.call.name)} ${index < placed.landings.length ? landing.part : `input of ${landing.part}`}`;
      const { before, after, headings } = contextOf(landing);
      return { placed, landing, role, before, headings, line: hash(describe(landing), role, before, after, headings) };
    }),
  );
  const alike = groupBy(drafts, ({ line }) => line);
  const sourceOf = ({ landing, role }: (typeof drafts)[number]): string =>
    describe(landing) + role + landing.call.site.id;
  const bySource = groupBy(drafts, sourceOf);
  return drafts.map((draft) => {
    const { placed, landing, role, before, headings, line } = draft;
    const { site, item } = landing.call;
    const equalLines = alike.get(line) ?? [];
    const lastWord = /\w+(?=\W*$)/.exec(before)?.[0] ?? '';
    const keys = [
      item && hash(item, line),
      item && hash(item, site.source, lastWord),
      // Lines that read the same are known by their order, for as long as there are as many.
      hash(line, `${equalLines.indexOf(draft)} of ${equalLines.length}`),
      lastWord && hash(before, headings),
      // Matches when only text before the value has changed. Lines from a loop never match this way.
      lastWord && bySource.get(sourceOf(draft))?.length === 1 ? hash(site.source, lastWord, headings) : '',
    ];
    const { object, field } = landing;
    const place = {
      object,
      field,
      role,
      source: hash(site.source),
      item: item && hash(item),
      keys,
      origin,
      isCurrent: true,
    };
    return { placed, landing, place };
  });
}

/** A layer of base64 adds nothing, so a value is the same under `data` and `stringData`. */
function contextOf({ route }: Landing): { before: string; after: string; headings: string } {
  return {
    before: route
      .map(({ around, span }) =>
        around
          .slice(0, span + 1)
          .join('*')
          .trimStart(),
      )
      .join(''),
    after: route.map(({ around, span }) => around.slice(span + 1).join('*')).join(''),
    headings: route.map(({ lines, line }) => headingsOf(lines, line) + (lines[line]?.match(NAMED_USER) ?? '')).join(''),
  };
}
