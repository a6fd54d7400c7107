import { readManifests } from '../../manifest/read.ts';
import { type Fields, isFields, type KubeObject, type Manifest, type Value } from '../../manifest/value.ts';
import { writeObjects } from '../../manifest/write.ts';
import { LAST_APPLIED } from '../../rules/last-applied.ts';
import { isCrd } from '../../schema/crd.ts';
import { toBase64 } from '../landings/fields.ts';

/** No chart generates these, and they grant access beyond one Application. */
const FOREIGN_TYPES: unknown[] = ['helm.sh/release.v1', 'kubernetes.io/service-account-token'];

/** Live objects as a record holds them: without what the cluster adds, and a Secret's values all under `data`. */
export function packImport(objects: readonly KubeObject[]): string {
  const fieldsOf = (value: Value | undefined): Fields => (isFields(value) ? value : {});
  const packed = objects
    .filter(({ type }) => !FOREIGN_TYPES.includes(type))
    .map((whole): KubeObject => {
      const { status: _, stringData, ...object } = whole;
      const { name = '', namespace = '', labels = {}, annotations } = fieldsOf(object.metadata);
      const { [LAST_APPLIED]: __, ...otherAnnotations } = fieldsOf(annotations);
      const encoded = Object.entries(fieldsOf(stringData)).map(([key, text]) => [key, toBase64(String(text))]);
      return {
        ...object,
        metadata: { name, namespace, labels, annotations: otherAnnotations },
        ...(encoded.length > 0 && { data: { ...fieldsOf(object.data), ...Object.fromEntries(encoded) } }),
        ...(isCrd(whole) && { spec: { ...fieldsOf(object.spec), versions: [] } }),
      };
    });
  return writeObjects(packed, 'json');
}

export function unpackImport(objects: string): Manifest[] {
  return readManifests(objects, 'the imported objects');
}
