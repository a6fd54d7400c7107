import type { Node } from '../../schema/walk.ts';
import { nearestName } from '../../suggest.ts';

/** The field that an unknown one is most likely a misspelling of. */
export function nearestField({ key, parent }: Node): string | undefined {
  return nearestName(String(key), parent.schema.fields().keys());
}
