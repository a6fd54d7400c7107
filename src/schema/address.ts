import { childAt, formatPath, type Path, stringAt } from '../manifest/path.ts';
import type { Value } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import { cached } from '../support/cached.ts';
import type { Schema } from './model.ts';
import { childSchema } from './model.ts';

/** A path that names list items by their keys where it can, so that it stays valid if the list is reordered. */
export type Address = readonly (string | number | Keys)[];
type Keys = readonly (readonly [field: string, value: Value])[];

/** For a list that declares no keys, unique names identify the items just as well. */
const hasDistinctNames = cached((items: readonly Value[]) => {
  const names = new Set(items.map((item) => stringAt(item, ['name'])));
  return !names.has(undefined) && names.size === items.length;
});

export function addressOf(root: Value, rootSchema: Schema, path: Path): Address {
  let [value, schema]: [Value | undefined, Schema | undefined] = [root, rootSchema];
  return path.map((step) => {
    const fields = Array.isArray(value) ? (schema?.keys ?? (hasDistinctNames(value) ? ['name'] : [])) : [];
    [value, schema] = [childAt(value, step), childSchema(schema, step)];
    // Git may leave out a key that has its default.
    const keys = fields
      .map((field) => [field, childAt(value, field) ?? null] as const)
      .filter(([field, key]) => key !== null && key !== childSchema(schema, field)?.default);
    return keys.length > 0 ? keys : step;
  });
}

/** In the path syntax of custom rules: `spec.containers[name=web].image`. */
export function formatAddress(address: Address): string {
  const spell = (value: Value): string =>
    typeof value === 'string' && /^[\w./:-]+$/.test(value) ? value : toJson(value);
  const steps = address.map((step) => {
    if (typeof step === 'object') return `[${step.map(([field, value]) => `${field}=${spell(value)}`).join(',')}]`;
    return formatPath([step]).replace(/^(?!\[)/, '.');
  });
  return steps.join('').replace(/^\./, '');
}
