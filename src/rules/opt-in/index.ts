import type { Rule } from '../rule.ts';

export const optInRules: readonly Rule[] = [];
