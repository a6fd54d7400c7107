import type { Schema } from '../schema/model.ts';

/**
 * By Go struct, the server defaults that could be mistaken for drift: those that replace a zero value, and those inside
 * a list that a sync overwrites instead of merging.
 */
const DEFAULTED: Record<string, string> = {
  Container: 'imagePullPolicy terminationMessagePath terminationMessagePolicy',
  ContainerPort: 'protocol',
  CronJobSpec: 'concurrencyPolicy',
  CustomResourceDefinitionNames: 'listKind singular',
  DaemonSetUpdateStrategy: 'type',
  DeploymentStrategy: 'type',
  DeviceSubRequest: 'allocationMode count',
  DeviceToleration: 'operator',
  EndpointPort: 'name protocol',
  ExactDeviceRequest: 'allocationMode count',
  HorizontalPodAutoscalerSpec: 'metrics',
  HPAScalingRules: 'policies',
  HTTPGetAction: 'path scheme',
  LimitRangeItem: 'default defaultRequest',
  NamedRuleWithOperations: 'scope',
  NetworkPolicyPort: 'protocol',
  NetworkPolicySpec: 'policyTypes',
  ObjectFieldSelector: 'apiVersion',
  PersistentVolumeClaim: 'apiVersion kind status',
  PersistentVolumeClaimSpec: 'volumeMode',
  PersistentVolumeSpec: 'persistentVolumeReclaimPolicy',
  PodFailurePolicyOnPodConditionsPattern: 'status',
  PodSpec: 'dnsPolicy restartPolicy schedulerName serviceAccount serviceAccountName',
  Probe: 'timeoutSeconds periodSeconds successThreshold failureThreshold',
  ResourceFieldSelector: 'divisor',
  RoleRef: 'apiGroup',
  RuleWithOperations: 'scope',
  Secret: 'type',
  ServiceAccountTokenProjection: 'expirationSeconds',
  ServicePort: 'protocol targetPort',
  ServiceSpec: 'type sessionAffinity externalTrafficPolicy',
  StatefulSetPersistentVolumeClaimRetentionPolicy: 'whenDeleted whenScaled',
  StatefulSetSpec: 'podManagementPolicy',
  StatefulSetUpdateStrategy: 'type',
  Subject: 'apiGroup',
};

export function isDefaulted(struct: Schema | undefined, field: string | number): boolean {
  return DEFAULTED[struct?.name ?? '']?.split(' ').includes(String(field)) ?? false;
}

/** The defaults that Argo CD's own prediction lacks. */
const UNKNOWN_TO_ARGO_CD = [
  'PersistentVolumeClaim.apiVersion',
  'PersistentVolumeClaim.kind',
  'ResourceFieldSelector.divisor',
];

export function isDefaultedByArgoCd(struct: Schema | undefined, field: string): boolean {
  return isDefaulted(struct, field) && !UNKNOWN_TO_ARGO_CD.includes(`${struct?.name}.${field}`);
}

/** The server keeps what it assigned to a Service when an update leaves it out. */
export function isAllocated(struct: Schema | undefined, field: string): boolean {
  if (struct?.name === 'ServicePort') return field === 'nodePort';
  const allocated = ['clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy', 'healthCheckNodePort'];
  return struct?.name === 'ServiceSpec' && allocated.includes(field);
}
