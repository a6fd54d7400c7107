import { aggregatedRules } from './aggregated-rules.ts';
import { defaultHooks } from './argo-workflows/default-hooks.ts';
import { leaderElection } from './argo-workflows/leader-election.ts';
import { multiObjectManifest } from './argo-workflows/multi-object-manifest.ts';
import { overlappingControllers } from './argo-workflows/overlapping-controllers.ts';
import { overriddenExecutorImage } from './argo-workflows/overridden-executor-image.ts';
import { publicExecutorImage } from './argo-workflows/public-executor-image.ts';
import { changingField } from './changing-field.ts';
import type { Diagnosis } from './diagnosis.ts';
import { duplicateEnvName } from './duplicate-env-name.ts';
import { duplicateItem } from './duplicate-item.ts';
import { duplicatePort } from './duplicate-port.ts';
import { duplicateResource } from './duplicate-resource.ts';
import { emptyLookup } from './empty-lookup.ts';
import { emptySecret } from './empty-secret.ts';
import { istioFailurePolicy } from './istio-failure-policy.ts';
import { jobTtl } from './job-ttl.ts';
import { missingSchema } from './missing-schema.ts';
import { missingSeparator } from './missing-separator.ts';
import { nullInMap } from './null-in-map.ts';
import { replicasWithAutoscaler } from './replicas-with-autoscaler.ts';
import { sharedResource } from './shared-resource.ts';
import { tooLarge } from './too-large.ts';
import { unknownField } from './unknown-field.ts';
import { unservedKind } from './unserved-kind.ts';
import { unsupportedField } from './unsupported-field.ts';
import { wrongType } from './wrong-type.ts';

export const diagnoses: readonly Diagnosis[] = [
  missingSeparator,
  unknownField,
  unsupportedField,
  wrongType,
  nullInMap,
  duplicateEnvName,
  duplicatePort,
  duplicateItem,
  duplicateResource,
  sharedResource,
  replicasWithAutoscaler,
  emptySecret,
  jobTtl,
  aggregatedRules,
  istioFailurePolicy,
  tooLarge,
  changingField,
  emptyLookup,
  unservedKind,
  missingSchema,
  overlappingControllers,
  publicExecutorImage,
  overriddenExecutorImage,
  defaultHooks,
  multiObjectManifest,
  leaderElection,
];
