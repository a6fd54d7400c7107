import { findObjects } from '../argocd/application-files.ts';
import { type Fields, isFields, type KubeObject } from '../manifest/value.ts';
import { toYaml } from '../manifest/write.ts';
import { UnflapError } from '../support/errors.ts';
import type { Surroundings } from './obstacles.ts';
import { rewriteFile } from './rewrite.ts';

const FILE = 'the Application';

/** The migrated spec of an Application or ApplicationSet object. Throws if `migrate` would refuse it. */
export function migratedSpec(object: KubeObject, surroundings: Surroundings): Fields {
  const { status: _, operation: __, ...written } = object;
  const { text, refusals } = rewriteFile(toYaml(written), FILE, false, surroundings);
  if (refusals[0]) throw new UnflapError('migration', refusals[0].reason);
  const spec = findObjects(text, FILE)[0]?.object.spec;
  return isFields(spec) ? spec : {};
}

/** Why `migrate` would refuse an Application from the cluster, if it would. `root` is the checkout of its source. */
export function refusalOf(application: KubeObject, root: string | undefined): string | undefined {
  try {
    migratedSpec(application, { root, objects: [] });
    return undefined;
  } catch (error) {
    if (error instanceof UnflapError) return error.reason.replace(/^Application \S+ /, '');
    throw error;
  }
}
