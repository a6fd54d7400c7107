import { groupOf } from '../manifest/identity.ts';
import type { KubeObject } from '../manifest/value.ts';
import type { Definition } from './crd.ts';
import bundle from './data/gateway-api.json' with { type: 'json' };

/** Routes never ship with their CRDs, so the standard channel's schemas are bundled. */
export function gatewayDefinition(object: KubeObject): Definition | undefined {
  if (groupOf(object) !== 'gateway.networking.k8s.io' || !Object.hasOwn(bundle.kinds, object.kind)) return undefined;
  const { spec, ...facts } = bundle.kinds[object.kind as keyof typeof bundle.kinds];
  return { ...facts, openApi: { type: 'object', properties: { spec: JSON.parse(spec) } } };
}
