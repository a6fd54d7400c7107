import type { Rule } from '../rule.ts';
import { omittedBy, readyMade, under } from './set.ts';

// To add its finalizer, Crossplane updates a whole XRD from its Go type (apis/apiextensions/v1/xrd_types.go).
// Each provider has its own types for managed resources, so no set covers those.

export const crossplane: Rule = readyMade(
  {
    name: 'crossplane-empty-values',
    group: 'apiextensions.crossplane.io',
    description: 'Drops the empty values that Crossplane removes from a CompositeResourceDefinition.',
    ...omittedBy('Crossplane'),
  },
  [
    {
      kind: 'CompositeResourceDefinition',
      path: [
        ...under(['spec.versions[*].additionalPrinterColumns[*]'], 'priority description format'),
        ...under(['spec.names', 'spec.claimNames'], 'shortNames categories'),
        ...under(['spec'], 'connectionSecretKeys versions[*].additionalPrinterColumns'),
      ],
      action: 'drop-empty',
    },
  ],
);
