import type { Rule } from '../rule.ts';

export const childApplications: Rule = {
  name: 'child-applications',
  description: 'Moves the Applications and ApplicationSets that a parent renders to the plugin.',
  reason: 'A child that a template renders cannot be edited by "unflap migrate", so its parent makes the same edit.',
  risk: 'Every child moves at once, and one that "unflap migrate" would refuse fails the parent\'s render.',
  group: 'argoproj.io',
  mattersIn: () => [],
  apply(draft) {
    // Whole fields are set. A removal would have adopt take the native options out of last-applied, and they would stay.
    for (const [field, value] of Object.entries(draft.surroundings.migratedSpec?.(draft.object) ?? {}))
      draft.set(['spec', field], value);
  },
};
