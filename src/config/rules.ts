import { customRule, type Rewrite } from '../rules/custom/index.ts';
import { listRules } from '../rules/index.ts';
import type { Rule } from '../rules/rule.ts';
import { readyMadeSets } from '../rules/sets/index.ts';
import { findingGroups, findingNames } from './finding-names.ts';

interface WithRules {
  readonly rules?: readonly (Rewrite & { readonly name: string; readonly reason?: string })[];
}

/** The ready-made sets, then the user's own rules. Entries that share a name are one rule. */
export function customRulesOf(configs: readonly WithRules[], argocdVersion?: string): Rule[] {
  const entries = configs.flatMap(({ rules = [] }) => rules);
  const own = [...new Set(entries.map(({ name }) => name))].map((name) => {
    const rewrites = entries.filter((entry) => entry.name === name);
    const reason = rewrites.find((entry) => entry.reason)?.reason ?? 'The configuration asks for this rewrite.';
    return customRule({ name, description: 'A custom rule from the configuration.', reason }, rewrites);
  });
  return [...readyMadeSets(argocdVersion), ...own];
}

/** All that can be turned on or off under these configurations. */
export function namesUnder(configs: readonly WithRules[]): string[] {
  const rules = listRules(customRulesOf(configs));
  return [...rules.map(({ name }) => name), ...findingNames, ...Object.keys(findingGroups)];
}
