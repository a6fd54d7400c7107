import isOlder from 'semver/functions/lt.js';
import { isZero } from '../../manifest/value.ts';
import { toYaml } from '../../manifest/write.ts';
import type { Diagnosis } from '../diagnosis.ts';
import { mention } from '../support/remedies.ts';
import { controllerOf } from './controller.ts';

export const defaultHooks: Diagnosis = {
  name: 'default-hooks',
  ofObject(subject) {
    const controller = controllerOf(subject);
    if (!controller?.configMap || !controller.version || !isOlder(controller.version, '3.4.9')) return undefined;
    if (isZero(controller.setting('workflowDefaults', 'spec', 'hooks') ?? {})) return undefined;
    return {
      path: [...controller.path, 'image'],
      severity: 'error',
      message: `A v${controller.version} controller cannot merge the hooks under workflowDefaults in ${mention(controller.configMap)}.`,
      consequence: 'Every Workflow fails before it starts.',
      remedy: {
        text: 'Move the hooks into the Workflows, or upgrade. Use v3.4.11 or later: the fix in v3.4.9 was incomplete.',
        snippet: toYaml({ image: controller.image.replace(/:v?\d+\.\d+\.\d+[^/]*$/, ':v3.4.11') }),
      },
    };
  },
};
