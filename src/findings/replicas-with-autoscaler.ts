import { formatId, identify } from '../manifest/identity.ts';
import type { Fields, KubeObject } from '../manifest/value.ts';
import { autoscalerOf } from '../rules/opt-in/autoscaled-replicas.ts';
import { cached } from '../support/cached.ts';
import type { Diagnosis } from './diagnosis.ts';
import type { Cluster, Subject } from './subject.ts';
import { isCompared } from './support/application.ts';
import { ignoreField } from './support/remedies.ts';

const REPLICAS = ['spec', 'replicas'];

function inItsNamespace({ object, namespace }: Subject): KubeObject {
  return { ...object, metadata: { ...(object.metadata as Fields), namespace } };
}

const objectsIn = cached((cluster: Cluster) => cluster.all.map(inItsNamespace));

export const replicasWithAutoscaler: Diagnosis = {
  name: 'replicas-with-autoscaler',
  ofObject(subject) {
    const autoscaler = autoscalerOf(inItsNamespace(subject), objectsIn(subject.cluster));
    if (!autoscaler || !isCompared(subject, REPLICAS)) return undefined;
    return {
      path: REPLICAS,
      severity: 'warning',
      message: `The manifest sets replicas, but ${formatId(identify(autoscaler))} scales this workload.`,
      consequence: 'It turns OutOfSync whenever it is scaled, and each sync scales it back.',
      remedy: {
        text: 'Have Argo CD ignore the field. If you delete it instead, the next sync scales the workload to one pod.',
        snippet: ignoreField(subject, REPLICAS),
      },
    };
  },
};
