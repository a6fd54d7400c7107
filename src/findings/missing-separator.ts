import { joinedAt } from '../manifest/joined.ts';
import { formatLocation } from '../support/errors.ts';
import type { Diagnosis } from './diagnosis.ts';

export const missingSeparator: Diagnosis = {
  name: 'missing-separator',
  ofObject({ rendered, origin }) {
    const second = joinedAt(rendered);
    if (!second) return undefined;
    // A chart's objects are traced to their template, where the lines of Helm's output mean nothing.
    const place = origin.line === undefined ? `in ${origin.file}` : `at ${formatLocation(second)}`;
    return {
      topic: formatLocation(second),
      severity: 'error',
      message: `A second object starts ${place}, with no "---" line before it.`,
      consequence:
        'Argo CD reads both as one object, in which the later fields replace the earlier. The first object is never created, or is pruned.',
      remedy: { text: 'Put this line between the objects.', snippet: '---\n' },
    };
  },
};
