import { repeatsIn } from '../schema/repeats.ts';
import { pathOf } from '../schema/walk.ts';
import type { Diagnosis } from './diagnosis.ts';
import { isEnv, isPorts, keepOne, SERVER_SIDE_APPLY_REFUSES } from './support/repeats.ts';

export const duplicateItem: Diagnosis = {
  name: 'duplicate-item',
  ofField(node, subject) {
    if (!node.schema?.keys || isEnv(node) || isPorts(node)) return undefined;
    return repeatsIn(node).map((repeat) => ({
      path: [...pathOf(node), repeat.index],
      severity: 'error',
      message: `${node.key}[${repeat.first}] already has ${repeat.identity}.`,
      consequence: `${SERVER_SIDE_APPLY_REFUSES}. Client-side apply fails too, or cannot tell the two apart.`,
      remedy: keepOne(node, repeat, subject),
    }));
  },
};
