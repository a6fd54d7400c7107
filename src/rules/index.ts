import { assignedFields } from './assigned-fields.ts';
import { atomicDefaults } from './atomic-defaults.ts';
import { emptyEnv } from './empty-env.ts';
import { largeObjects } from './large-objects.ts';
import { nulls } from './nulls.ts';
import { optInRules } from './opt-in/index.ts';
import { quantities } from './quantities.ts';
import type { Rule } from './rule.ts';
import { serverMetadata } from './server-metadata.ts';
import { zeroValues } from './zero-values.ts';

/**
 * Every rule, in the order in which they run. Rules that can drop an unknown field come before zero-values, which
 * checks whether one remains. large-objects is last, so that it measures the final object.
 */
export function listRules(custom: readonly Rule[] = []): Rule[] {
  return [
    serverMetadata,
    nulls,
    ...optInRules,
    emptyEnv,
    assignedFields,
    zeroValues,
    quantities,
    atomicDefaults,
    ...custom,
    largeObjects,
  ];
}
