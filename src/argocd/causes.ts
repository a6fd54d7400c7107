import { isEncrypted } from '../manifest/encrypted.ts';
import { formatPath } from '../manifest/path.ts';
import type { KubeObject } from '../manifest/value.ts';
import type { Catalog } from '../schema/catalog.ts';
import { nearestField } from '../schema/nearest-field.ts';
import { typedPassBlockers } from '../schema/typed-pass.ts';
import { pathOf } from '../schema/walk.ts';

/** A field that turns off Argo CD's typed pass for its whole object. */
export interface Cause {
  readonly path: string;
  readonly message: string;
}

export function typedPassCauses(object: KubeObject, catalog: Catalog): Cause[] {
  return (isEncrypted(object) ? [] : typedPassBlockers(object, catalog)).map((node) => {
    const nearest = node.schema ? undefined : nearestField(node);
    const hint = nearest ? ` (did you mean "${nearest}"?)` : '';
    const release = node.schema ? `, whose types are those of Kubernetes 1.${catalog.argoMinor}` : '';
    return {
      path: formatPath(pathOf(node)),
      message:
        `"${node.key}"${hint} is unknown to Argo CD${release}. ` +
        'That turns off its typed pass for the whole object, so empty values and quantities differ.',
    };
  });
}
