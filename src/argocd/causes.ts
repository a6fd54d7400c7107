import { isEncrypted } from '../manifest/encrypted.ts';
import { formatPath } from '../manifest/path.ts';
import type { KubeObject } from '../manifest/value.ts';
import { fieldsUnknownToArgoCd } from '../schema/argo-cd-types.ts';
import type { Catalog } from '../schema/catalog.ts';
import { nearestField } from '../schema/nearest-field.ts';
import { pathOf } from '../schema/walk.ts';

/** A field that Argo CD does not know, which stops it from normalizing the whole object. */
export interface Cause {
  readonly path: string;
  readonly message: string;
}

export function unknownFieldCauses(object: KubeObject, catalog: Catalog): Cause[] {
  return (isEncrypted(object) ? [] : fieldsUnknownToArgoCd(object, catalog)).map((node) => {
    const nearest = node.schema ? undefined : nearestField(node);
    const hint = nearest ? ` (did you mean "${nearest}"?)` : '';
    const release = node.schema ? `, which knows the fields of Kubernetes 1.${catalog.argoMinor}` : '';
    return {
      path: formatPath(pathOf(node)),
      message:
        `"${node.key}"${hint} is unknown to Argo CD${release}. ` +
        'Argo CD then stops normalizing the whole object, so empty values and quantities such as 2000m show as differences.',
    };
  });
}
