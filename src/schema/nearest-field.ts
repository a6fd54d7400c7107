import { nearestName } from '../support/suggest.ts';
import type { Node } from './walk.ts';

/** The field that an unknown one is most likely a misspelling of. */
export function nearestField({ key, parent }: Node): string | undefined {
  return nearestName(String(key), parent.schema.fields().keys());
}
