import { groupKindOf } from '../../manifest/identity.ts';
import { type Fields, isFields, type KubeObject, type Value } from '../../manifest/value.ts';
import type { Rule } from '../rule.ts';

export const stringData: Rule = {
  name: 'string-data',
  description: 'Writes a Secret’s stringData as data.',
  reason:
    'When you remove a key from stringData, it stays in the live Secret. With data, a sync deletes it. The values do not change.',
  risk: 'From then on, a key that you remove from Git is deleted, even if a workload still reads it.',
  apply(draft) {
    const { stringData } = draft.object;
    // A number or a null there is a mistake, and stays visible.
    if (!isFields(stringData) || Object.values(stringData).some((value) => typeof value !== 'string')) return;
    const merged = withStringDataMerged(draft.object);
    if (merged === draft.object || Object.keys(stringData).length === 0) return;
    draft.set(['data'], merged.data as Fields);
    draft.remove(['stringData']);
  },
};

/** The server stores a Secret's `stringData` in `data`, overwriting a key of the same name. */
export function withStringDataMerged(object: KubeObject): KubeObject {
  const { stringData, ...rest } = object;
  if (groupKindOf(object) !== 'Secret' || !isFields(stringData)) return object;
  const encoded = Object.entries(stringData).map(([key, value]): [string, Value] => [
    key,
    typeof value === 'string' ? Buffer.from(value).toString('base64') : value,
  ]);
  return { ...rest, data: { ...(isFields(object.data) && object.data), ...Object.fromEntries(encoded) } };
}
