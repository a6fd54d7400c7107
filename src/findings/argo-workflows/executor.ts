import type { Controller } from './controller.ts';

/** The executor image in the controller's ConfigMap. `executorImage` is how releases before 3.3 spelled it. */
export function configuredExecutor({ setting }: Controller): string | undefined {
  const image = setting('executor', 'image') ?? setting('executorImage');
  return typeof image === 'string' && image ? image : undefined;
}
