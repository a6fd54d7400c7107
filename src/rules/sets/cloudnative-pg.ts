import type { Rule } from '../rule.ts';
import { AMOUNTS, omittedBy, readyMade, reformattedBy, under, WRITES_DEFAULTS } from './set.ts';

// The operator's mutating webhook reads every Cluster into its Go type (api/v1/cluster_types.go) and writes it out.

const group = 'postgresql.cnpg.io';
const kind = 'Cluster';
const ROLE = 'spec.managed.roles[*]';

export const cloudNativePg: readonly Rule[] = [
  readyMade(
    {
      name: 'cloudnative-pg',
      group,
      description: 'Writes the quantities and durations of a Cluster as CloudNativePG does.',
      reason: reformattedBy('CloudNativePG'),
    },
    [
      {
        kind,
        path: [
          ...under(['spec', 'spec.storage.pvcTemplate', 'spec.walStorage.pvcTemplate'], AMOUNTS),
          ...under(['spec'], 'ephemeralVolumesSizeLimit.* probes.startup.maximumLag probes.readiness.maximumLag'),
        ],
        action: 'quantity',
      },
      { kind, path: ['spec.replica.minApplyDelay', 'spec.monitoring.metricsQueriesTTL'], action: 'duration' },
    ],
  ),
  readyMade(
    {
      name: 'cloudnative-pg-empty-values',
      group,
      description: 'Drops the empty values that CloudNativePG removes from a Cluster.',
      ...omittedBy('CloudNativePG'),
    },
    [
      {
        kind,
        path: [
          ...under([ROLE], 'comment inRoles disablePassword superuser createdb createrole login replication bypassrls'),
          ...under(['spec.postgresql'], 'pg_hba pg_ident shared_preload_libraries enableAlterSystem'),
          ...under(
            ['spec'],
            'description priorityClassName imagePullSecrets env envFrom externalClusters topologySpreadConstraints managed.roles',
          ),
        ],
        action: 'drop-empty',
      },
    ],
  ),
  readyMade(
    {
      name: 'cloudnative-pg-defaults',
      group,
      description: 'Writes the defaults of a Cluster’s managed roles.',
      ...WRITES_DEFAULTS,
    },
    [
      { kind, path: `${ROLE}.ensure`, action: 'default', value: 'present' },
      { kind, path: `${ROLE}.connectionLimit`, action: 'default', value: -1 },
      { kind, path: `${ROLE}.inherit`, action: 'default', value: true },
    ],
  ),
];
