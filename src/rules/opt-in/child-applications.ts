import type { Rule } from '../rule.ts';

export const childApplications: Rule = {
  name: 'child-applications',
  description: 'Moves the Applications and ApplicationSets that a parent renders to the plugin.',
  reason:
    '"unflap migrate" cannot edit an Application that a template renders, so unflap edits it while it renders the parent.',
  risk: 'Every child moves at once. If "unflap migrate" would refuse one of them, the parent fails to render.',
  group: 'argoproj.io',
  mattersIn: () => [],
  apply(draft) {
    // Whole fields are set. A removal would have adopt take the native options out of last-applied, and they would stay.
    for (const [field, value] of Object.entries(draft.surroundings.migratedSpec?.(draft.object) ?? {}))
      draft.set(['spec', field], value);
  },
};
