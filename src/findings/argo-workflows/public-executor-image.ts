import { toYaml } from '../../manifest/write.ts';
import type { Diagnosis } from '../diagnosis.ts';
import { controllerOf } from './controller.ts';
import { configuredExecutor } from './executor.ts';

const PUBLIC_REGISTRIES = ['quay.io', 'docker.io', 'index.docker.io', 'registry-1.docker.io', 'public.ecr.aws'];
const PUBLIC_EXECUTOR = /^(?:(?:quay|docker)\.io\/)?argoproj\/argoexec(?:$|[:@])/;

export const publicExecutorImage: Diagnosis = {
  name: 'public-executor-image',
  ofObject(subject) {
    const controller = controllerOf(subject);
    const registry = controller && /^([^/]*[.:][^/]*|localhost)\//.exec(controller.image)?.[1];
    if (!registry || PUBLIC_REGISTRIES.includes(registry)) return undefined;
    const executor = controller.flag('executor-image') || configuredExecutor(controller) || 'quay.io/argoproj/argoexec';
    if (!PUBLIC_EXECUTOR.test(executor)) return undefined;
    // The controller's digest is not the executor's.
    const mirrored = controller.image.replace(/@.*/s, '').replace(/\/[^/:]+(:[^/]*)?$/, '/argoexec$1');
    return {
      path: [...controller.path, 'image'],
      severity: 'warning',
      message: `The controller comes from ${registry}, but its executor is the public ${executor}.`,
      consequence: 'Every Workflow pod pulls that image, and cannot start where the public registry is out of reach.',
      remedy: {
        text: 'Mirror the executor too, and name it at the end of the controller’s args.',
        snippet: toYaml([`--executor-image=${mirrored}`]),
      },
    };
  },
};
