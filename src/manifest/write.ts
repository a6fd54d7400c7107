import { isFields, type KubeObject, type Value } from './value.ts';
import { yamlWriter } from './write-yaml.ts';

export type OutputFormat = 'yaml' | 'json';

/** YAML documents, or one JSON object per line. */
export function writeObjects(objects: readonly KubeObject[], format: OutputFormat): string {
  if (format === 'json') return objects.map((object) => `${toJson(object)}\n`).join('');
  const write = yamlWriter();
  return objects.map((object) => `---\n${write(object)}`).join('');
}

// Argo CD parses our JSON once more as YAML, which rejects or alters these characters.
const UNSAFE_IN_YAML = /[\x7f-\x9f\u2028\u2029\ufffe\uffff]/g;

/** Compact JSON with exact integers. It also takes reports that hold values. */
export function toJson(value: unknown): string {
  return stringify(value).replace(
    UNSAFE_IN_YAML,
    (unsafe) => `\\u${unsafe.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function stringify(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    return stringifyWithBigints(value);
  }
}

function stringifyWithBigints(value: unknown): string {
  if (typeof value === 'bigint') return String(value);
  if (Array.isArray(value)) return `[${value.map(stringifyWithBigints).join(',')}]`;
  if (!isFields(value)) return JSON.stringify(value ?? null);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${entries.map(([key, item]) => `${JSON.stringify(key)}:${stringifyWithBigints(item)}`).join(',')}}`;
}

/** One YAML document that Go reads back as the same value. */
export function toYaml(value: Value): string {
  return yamlWriter()(value);
}
