import type { Evaluation } from '../rules/evaluation.ts';
import type { Rule } from '../rules/rule.ts';

export interface RuleState extends Pick<Rule, 'name' | 'description' | 'reason' | 'risk'> {
  readonly enabled: boolean;
}

/** Each rule once, in the order in which they run. */
export function describeRules(evaluations: readonly Evaluation[]): RuleState[] {
  const states = evaluations.flatMap(({ normalized, isOn }) =>
    normalized.rules.map(({ apply: _, group, mattersIn, ...rule }) => ({
      ...rule,
      enabled: isOn?.(rule.name, undefined, !rule.risk) ?? !rule.risk,
    })),
  );
  return [...new Map(states.map((state) => [state.name, state])).values()];
}
