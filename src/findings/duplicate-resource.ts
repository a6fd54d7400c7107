import { toYaml } from '../manifest/write.ts';
import type { Diagnosis } from './diagnosis.ts';
import { isSameApplication } from './subject.ts';
import { annotate, mention } from './support/remedies.ts';

export const duplicateResource: Diagnosis = {
  name: 'duplicate-resource',
  ofObject(subject) {
    const { cluster, groupKind, namespace, name, application } = subject;
    const first = cluster.named(groupKind, namespace, name).find((other) => isSameApplication(other, subject));
    if (!first || first === subject) return undefined;
    return {
      severity: 'warning',
      message: `The same resource is already defined: ${mention(first)}.`,
      consequence: 'Argo CD applies only the last, and shows a RepeatedResourceWarning.',
      remedy:
        first.application === application
          ? { text: 'Delete one of the two, or rename this one.', snippet: toYaml({ metadata: { name: `${name}-2` } }) }
          : {
              text: 'If this source is meant to override the earlier one, turn the finding off on this object.',
              snippet: annotate({ 'unflap/disable': 'duplicate-resource' }),
            },
    };
  },
};
