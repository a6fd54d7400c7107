import { toYaml } from '../../manifest/write.ts';
import type { Diagnosis } from '../diagnosis.ts';
import { controllerOf, isUnresolved } from './controller.ts';
import { configuredExecutor } from './executor.ts';

export const overriddenExecutorImage: Diagnosis = {
  name: 'overridden-executor-image',
  ofObject(subject) {
    const controller = controllerOf(subject);
    if (!controller) return undefined;
    const [flag, configured] = [controller.flag('executor-image'), configuredExecutor(controller)];
    if (!flag || !configured || flag === configured || isUnresolved(flag)) return undefined;
    return {
      path: [...controller.path, 'args'],
      severity: 'warning',
      message: `--executor-image is ${flag}, but the controller’s ConfigMap says ${configured}.`,
      consequence: 'The flag wins, so Workflow pods never get the image in the ConfigMap.',
      remedy: { text: 'Delete the flag, or make it agree.', snippet: toYaml([`--executor-image=${configured}`]) },
    };
  },
};
