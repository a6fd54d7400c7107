import type { KubeObject } from '../manifest/value.ts';
import { customKind, type Definition, definitionsIn, isCrd } from './crd.ts';
import { gatewayDefinition } from './gateway-api.ts';
import type { KindSchema } from './model.ts';
import { builtInKind, objectMetadata } from './table.ts';
import { argoCdLibraryMinor, DEFAULT_KUBE_VERSION, kubernetesMinor, nearestKnownMinor } from './versions.ts';

export interface Target {
  /** The destination cluster's version. By default the newest that unflap knows. */
  readonly kubeVersion?: string;
  /** Decides which fields Argo CD knows. By default the newest. */
  readonly argocdVersion?: string;
}

/** The kinds of one destination cluster. */
export interface Catalog {
  /** The cluster's release, or the nearest one in the table. */
  readonly kubeMinor: number;
  /** The cluster may have fields that the table lacks. */
  readonly isClusterNewer: boolean;
  /** The release whose types Argo CD has. */
  readonly argoMinor: number;
  kindOf(object: KubeObject): KindSchema;
}

const UNDEFINED: Definition = { openApi: undefined, namespaced: undefined, hasStatus: false };

/** Custom kinds come from the CRDs among `objects`. Of two for one kind the later wins, as in a sync. */
export function createCatalog(objects: readonly KubeObject[], target: Target = {}): Catalog {
  const clusterMinor = kubernetesMinor(target.kubeVersion || DEFAULT_KUBE_VERSION);
  const kubeMinor = nearestKnownMinor(clusterMinor);
  const definitions = new Map(objects.filter(isCrd).flatMap(definitionsIn));
  const kinds = new Map<string, KindSchema>();

  function custom(object: KubeObject, own: Definition | undefined): KindSchema {
    const definition = own ?? gatewayDefinition(object);
    return customKind(
      own ? 'crd' : definition ? 'bundled' : 'none',
      definition ?? UNDEFINED,
      objectMetadata(kubeMinor),
    );
  }

  return {
    kubeMinor,
    isClusterNewer: clusterMinor > kubeMinor,
    argoMinor: argoCdLibraryMinor(target.argocdVersion),
    kindOf(object) {
      const key = `${object.apiVersion}/${object.kind}`;
      const kind =
        kinds.get(key) ??
        builtInKind(object.apiVersion, object.kind, kubeMinor) ??
        custom(object, definitions.get(key));
      kinds.set(key, kind);
      return kind;
    },
  };
}
