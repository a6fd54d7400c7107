import { collapsePem } from '../calls/certificates.ts';
import type { AnsweredCall, Run } from '../calls/run.ts';
import { type Difference, differencesBetween, fromBase64, isChecksum, textOf } from './fields.ts';
import type { Trace } from './landings.ts';
import { masked, searchFor } from './search.ts';

const WORD = /[\w+/]/;

/** The differences between two runs that are more than one result in the place of another. Checksums are left out. */
export function unexplained(one: Run, another: Run): Difference[] {
  const [search, searchOther] = [searchFor(one.calls), searchFor(another.calls)];
  return differencesBetween(one.manifests, another.manifests).filter(
    (at) =>
      typeof at.value === 'object' ||
      (!isChecksum(at) && masked(textOf(at, at.value), search) !== masked(textOf(at, at.other), searchOther)),
  );
}

/**
 * Finds the results that a search cannot: hashed, cut short, or too small to recognize. `rerun` gives other results to
 * some calls, and a group that changes the render is halved until one call is left.
 */
export async function traceDerived(
  base: Run,
  rerun: (varied: ReadonlySet<string>) => Promise<Run>,
  group: readonly AnsweredCall[],
): Promise<Trace[]> {
  const [call, second] = group;
  if (!call) return [];
  const differences = unexplained(base, await rerun(new Set(group.map(({ key }) => key))));
  if (!second || differences.length === 0) return differences.flatMap((difference) => tracesIn(difference, call));
  const half = Math.ceil(group.length / 2);
  return [
    ...(await traceDerived(base, rerun, group.slice(0, half))),
    ...(await traceDerived(base, rerun, group.slice(half))),
  ];
}

function tracesIn(difference: Difference, call: AnsweredCall): Trace[] {
  const { manifest, path, value, other } = difference;
  const origins = (Object.keys(call.result) as (keyof AnsweredCall['result'])[]).map((part) => ({ call, part }));
  const whole = { manifest, path, origins, isDerived: true, line: 0, start: 0, end: 0 };
  const [text, otherText] = decodedAlike(textOf(difference, value), textOf(difference, other), call.result.value);
  const [lines, otherLines] = [collapsePem(text).split('\n'), collapsePem(otherText).split('\n')];
  if (typeof value === 'object' || value === undefined || lines.length !== otherLines.length) return [whole];
  const search = searchFor([call]);
  return lines.flatMap((raw, line) => {
    const [start, end] = differingPart(raw, otherLines[line] ?? '');
    const content = raw.slice(start, end);
    if (raw === otherLines[line] || masked(content, search) === '*') return [];
    // A result that was only truncated can be imported as it is, since truncating it again changes nothing.
    const isDerived = !call.result.value?.toLowerCase().startsWith(content.toLowerCase()) || call.name === 'now';
    return { ...whole, text, line, start, end, isDerived };
  });
}

/** Stops at the result itself, since a number such as 1400 is also valid base64. */
function decodedAlike(text: string, other: string, result?: string): [string, string] {
  if (text === result) return [text, other];
  const [decoded, otherDecoded] = [fromBase64(text), fromBase64(other)];
  return decoded && otherDecoded ? decodedAlike(decoded, otherDecoded, result) : [text, other];
}

/** From the first word that differs to the last. */
function differingPart(line: string, other: string): [start: number, end: number] {
  let [start, end] = [0, line.length];
  while (start < end && line[start] === other[start]) start++;
  while (end > start && line[end - 1] === other[other.length - (line.length - end) - 1]) end--;
  while (WORD.test(line[start - 1] ?? '')) start--;
  while (WORD.test(line[end] ?? '')) end++;
  // After the zone of a time, a native render prints a reading of its clock.
  return [start, end + (/^ [+-]\d{4} \w+/.exec(line.slice(end))?.[0].length ?? 0)];
}
