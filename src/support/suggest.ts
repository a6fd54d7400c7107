import { distance } from 'fastest-levenshtein';

/** The candidate that `name` is most likely a misspelling of, if any is close. */
export function nearestName(name: string, candidates: Iterable<string>): string | undefined {
  let nearest: string | undefined;
  let shortest = Math.max(2, Math.floor(name.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - name.length) >= shortest) continue;
    const edits = distance(name.toLowerCase(), candidate.toLowerCase());
    if (edits < shortest) [nearest, shortest] = [candidate, edits];
  }
  return nearest;
}

/** For example: `unknown rule "null"; did you mean "nulls"?` */
export function unknownName(what: string, name: string, candidates: readonly string[]): string {
  const nearest = nearestName(name, candidates);
  const hint = nearest ? `did you mean "${nearest}"?` : `expected one of: ${candidates.join(', ')}`;
  return `unknown ${what} ${JSON.stringify(name)}; ${hint}`;
}
