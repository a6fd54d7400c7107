// Kept separate from the checks, so that a render can validate its configuration without loading them.

/** Findings that can be turned on or off together. */
export const findingGroups = {
  'argo-workflows': [
    'overlapping-controllers',
    'public-executor-image',
    'overridden-executor-image',
    'default-hooks',
    'multi-object-manifest',
    'leader-election',
  ],
} as const;

export const findingNames = [
  'missing-separator',
  'unknown-field',
  'unsupported-field',
  'wrong-type',
  'null-in-map',
  'duplicate-env-name',
  'duplicate-port',
  'duplicate-item',
  'duplicate-resource',
  'shared-resource',
  'replicas-with-autoscaler',
  'empty-secret',
  'job-ttl',
  'aggregated-rules',
  'istio-failure-policy',
  'too-large',
  'changing-field',
  'empty-lookup',
  'unserved-kind',
  'missing-schema',
  ...findingGroups['argo-workflows'],
] as const;

export type FindingName = (typeof findingNames)[number];
