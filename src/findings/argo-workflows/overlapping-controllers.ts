import { toYaml } from '../../manifest/write.ts';
import { cached } from '../../support/cached.ts';
import type { Diagnosis } from '../diagnosis.ts';
import { mention } from '../support/remedies.ts';
import { type Controller, controllerOf, controllersIn, isUnresolved, textOf } from './controller.ts';

interface Scope {
  /** Absent for every namespace. */
  readonly namespace: string | undefined;
  readonly instanceId: string;
}

export const overlappingControllers: Diagnosis = {
  name: 'overlapping-controllers',
  ofObject(subject) {
    const controller = controllerOf(subject);
    const rival =
      controller && controllersIn(subject.cluster).find((other) => other === controller || overlap(other, controller));
    if (!rival || rival === controller) return undefined;
    const { namespace = scopeOf(rival).namespace, instanceId } = scopeOf(controller);
    const where = namespace === undefined ? 'every namespace' : `the namespace ${namespace || 'that they run in'}`;
    const id = instanceId ? `the same instanceID, "${instanceId}"` : 'no instanceID';
    const doubt =
      controller.configMap && rival.configMap
        ? ''
        : ' A controller’s ConfigMap is not among the checked objects, so unflap assumes that it is empty.';
    return {
      path: controller.path,
      severity: 'error',
      message: `This workflow controller and ${mention(rival.subject)} both watch ${where}, with ${id}.${doubt}`,
      consequence: 'Either one may run a Workflow. They fight over it, and pods get the other’s executor image.',
      remedy: {
        text:
          'Run both with --namespaced, on different namespaces. Or give this one an instanceID in its ConfigMap, ' +
          'and label its Workflows with workflows.argoproj.io/controller-instanceid.',
        snippet: toYaml({ instanceID: [controller.namespace, subject.name].filter(Boolean).join('-') }),
      },
    };
  },
};

/** `--managed-namespace` counts only with `--namespaced`. */
const scopeOf = cached(({ flag, setting, namespace }: Controller): Scope => {
  const instanceId = textOf(setting('instanceID'));
  const namespaced = flag('namespaced') ?? '';
  if (isUnresolved(namespaced)) return { namespace: namespaced, instanceId };
  if (/^(?:1|t|true)$/i.test(namespaced)) return { namespace: flag('managed-namespace') || namespace, instanceId };
  return { namespace: textOf(setting('namespace')) || undefined, instanceId };
});

function overlap(first: Controller, second: Controller): boolean {
  // The same resource defined twice is one controller.
  if (first.subject.name === second.subject.name && first.subject.namespace === second.subject.namespace) return false;
  const [one, other] = [scopeOf(first), scopeOf(second)];
  if (one.instanceId !== other.instanceId) return false;
  if (one.namespace === undefined || other.namespace === undefined) return true;
  return one.namespace === other.namespace && !isUnresolved(one.namespace);
}
