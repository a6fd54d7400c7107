import type { Rule } from '../rules/rule.ts';
import type { Result } from './job.ts';

export interface RuleState extends Omit<Rule, 'apply'> {
  readonly enabled: boolean;
}

/** Each rule once, in the order in which they run. */
export function describeRules(results: readonly Result[]): RuleState[] {
  const states = results.flatMap(({ normalized, isOn }) =>
    normalized.rules.map(({ apply: _, ...rule }) => ({ ...rule, enabled: isOn(rule.name, undefined, !rule.risk) })),
  );
  return [...new Map(states.map((state) => [state.name, state])).values()];
}
