import { isInside, pathOf } from '../schema/walk.ts';
import type { Diagnosis } from './diagnosis.ts';
import { fieldSnippet } from './support/remedies.ts';

export const nullInMap: Diagnosis = {
  name: 'null-in-map',
  ofField(node, subject) {
    const { value, schema, parent } = node;
    if (value !== null || parent.schema.type !== 'map') return undefined;
    // A CRD says what becomes of a null in its own maps.
    if (schema?.type === 'any' || !isInside(node, (ancestor) => ancestor.schema.name !== undefined)) return undefined;
    return {
      severity: 'warning',
      message: `"${node.key}" is null.`,
      consequence: 'Client-side apply drops the key and can stay OutOfSync. Server-side apply stores it empty.',
      remedy: {
        text: 'Delete the key, or give it a value. This is what server-side apply stores:',
        snippet: fieldSnippet(subject, pathOf(node), schema?.type === 'quantity' ? '0' : ''),
      },
    };
  },
};
