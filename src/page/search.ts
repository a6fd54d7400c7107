import { formatId } from '../manifest/identity.ts';
import type { PreviewObject } from '../server/preview.ts';
import type { Tracked } from './history.ts';

/** The objects that match every word. An exact name comes first, then a part of a name, then any other match. */
export function search(entries: readonly Tracked[], filter: string): readonly Tracked[] {
  const words = filter.toLowerCase().match(/\S+/g);
  if (!words) return entries;
  function rank({ object }: Tracked): number {
    const name = object.id.name.toLowerCase();
    return words?.includes(name) ? 0 : words?.some((word) => name.includes(word)) ? 1 : 2;
  }
  return entries
    .filter(({ object }) => words.every((word) => textOf(object).includes(word)))
    .sort((left, right) => rank(left) - rank(right));
}

function textOf({ id, application, origin, changes, forgone, findings }: PreviewObject): string {
  const topics = new Set([...[...changes, ...forgone].map(({ rule }) => rule), ...findings.map(({ name }) => name)]);
  return [application, id.group, formatId(id), origin, ...topics].join(' ').toLowerCase();
}
