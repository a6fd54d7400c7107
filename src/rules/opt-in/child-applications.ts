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
    // Set whole fields, and remove none. `unflap adopt` takes removed fields out of last-applied, so a sync would then
    // leave the native options on the live Application.
    for (const [field, value] of Object.entries(draft.surroundings.migratedSpec?.(draft.object) ?? {}))
      draft.set(['spec', field], value);
  },
};
