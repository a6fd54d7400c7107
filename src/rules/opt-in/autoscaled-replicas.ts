import { groupKindOf, groupOf, identify } from '../../manifest/identity.ts';
import { stringAt, valueAt } from '../../manifest/path.ts';
import type { KubeObject } from '../../manifest/value.ts';
import { cached } from '../../support/cached.ts';
import type { Rule } from '../rule.ts';

const HPA = 'HorizontalPodAutoscaler.autoscaling';
const SCALED_OBJECT = 'ScaledObject.keda.sh';

export const autoscaledReplicas: Rule = {
  name: 'autoscaled-replicas',
  description: 'Drops replicas from a workload that an HPA or a ScaledObject in the same render scales.',
  reason: 'The autoscaler changes this count. Argo CD then shows a difference, and each sync scales the workload back.',
  risk: 'The first sync scales a running workload to one pod, until the autoscaler acts. A new workload starts with one pod.',
  apply(draft) {
    if (autoscalerOf(draft.object, draft.surroundings.objects)) draft.remove(['spec', 'replicas']);
  },
};

/** Autoscalers by target. Each has two keys: one with its namespace, and one without. */
const autoscalersByTarget = cached((objects: readonly KubeObject[]) => {
  const byTarget = new Map<string, KubeObject[]>();
  for (const object of objects.filter((candidate) => [HPA, SCALED_OBJECT].includes(groupKindOf(candidate)))) {
    const target = (field: string): string | undefined => stringAt(object, ['spec', 'scaleTargetRef', field]);
    // KEDA's defaults. An HPA must state the kind.
    const kind = { apiVersion: target('apiVersion') || 'apps/v1', kind: target('kind') || 'Deployment' };
    const key = `${groupOf(kind)}/${kind.kind}/${target('name')}`;
    for (const place of [key, `${key}/${identify(object).namespace ?? ''}`]) {
      if (!byTarget.get(place)?.push(object)) byTarget.set(place, [object]);
    }
  }
  return byTarget;
});

/** The autoscaler of a workload that sets `replicas`. An object without a namespace matches any namespace. */
export function autoscalerOf(workload: KubeObject, objects: readonly KubeObject[]): KubeObject | undefined {
  const replicas = valueAt(workload, ['spec', 'replicas']);
  if (replicas === undefined) return undefined;
  const { group, kind, name, namespace } = identify(workload);
  const key = `${group}/${kind}/${name}`;
  const places = namespace ? [`${key}/${namespace}`, `${key}/`] : [key];
  const autoscalers = places.flatMap((place) => autoscalersByTarget(objects).get(place) ?? []);
  // An HPA leaves a workload alone that is scaled to zero.
  return autoscalers.find((autoscaler) => replicas !== 0 || groupKindOf(autoscaler) !== HPA);
}
