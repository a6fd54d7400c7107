import type { BlockName } from '../argocd/application.ts';
import { parameterTypes } from '../argocd/parameters.ts';
import { listAt, type Path, valueAt } from '../manifest/path.ts';
import { type Fields, isEqual, isFields, type Value } from '../manifest/value.ts';
import { toJson, toYaml } from '../manifest/write.ts';
import { parseYaml } from '../manifest/yaml.ts';
import { UnflapError } from '../support/errors.ts';
import { type Entry, field, item, type Layout, nested, print } from './entry.ts';
import { YamlText } from './yaml-text.ts';

/** The native fields that have a plugin parameter of their own. There a placeholder can safely hold any text. */
export const flatFields = [
  { block: 'helm', key: 'valueFiles', name: 'values-files' },
  { block: 'helm', key: 'values', name: 'values' },
  { block: 'helm', key: 'parameters', name: 'helm-parameters' },
  { block: 'kustomize', key: 'images', name: 'kustomize-images' },
] as const;
type FlatField = (typeof flatFields)[number];

/** A comment that marks where the field was, for the reader and for `--revert`. */
function signpost({ key, name }: FlatField): string {
  return `# ${key}: see the ${name} parameter`;
}

export function isSignpostsOnly(block: string): boolean {
  return block.split('\n').every((line) => flatFields.some((flat) => line === signpost(flat)));
}

function canExtract({ key }: FlatField, options: Fields): boolean {
  if (!toJson(options[key]).includes('{{')) return false;
  if (key === 'values') return !options.valuesObject;
  if (key !== 'parameters') return true;
  const parameters = listAt(options, [key]);
  const names = new Set(parameters.map((parameter) => valueAt(parameter, ['name'])));
  const isPair = (parameter: Value): boolean => isEqual(Object.keys(parameter ?? {}).sort(), ['name', 'value']);
  return names.size === parameters.length && parameters.every(isPair);
}

/** Takes the fields that hold placeholders out of a block's text, as parameters. */
export function extractFlat(
  block: BlockName,
  options: Value | undefined,
  text: string,
  layout: Layout,
): { text: string; parameters: Entry[] } {
  const yaml = new YamlText(text);
  const extracted = yaml
    .keys([])
    .flatMap((key) => flatFields.filter((flat) => flat.block === block && flat.key === key))
    .filter((flat) => isFields(options) && canExtract(flat, options));
  const parameters = extracted.map((flat) => {
    const { above, rest } = yaml.get([flat.key]);
    const key = parameterTypes[flat.name];
    const value =
      key === 'map'
        ? nested(key, print(...listAt(options, [flat.key]).map((_, at) => toPair(yaml, at))), layout.map, noteOf(rest))
        : { above: '', key, rest };
    return { ...item(field('name', flat.name), value), above };
  });
  // Backwards, or a signpost would count as a comment on the field below it.
  for (const flat of extracted.toReversed()) {
    if (yaml.isInFlow([flat.key])) yaml.remove([flat.key]);
    else yaml.set([flat.key], { above: '', key: signpost(flat), rest: '' });
  }
  return { text: yaml.text, parameters };
}

/** The comment on the line of a key whose value starts below it. */
export function noteOf(rest: string): string {
  return /^:([ \t]*(?:#.*)?)\n/.exec(rest)?.[1] ?? '';
}

/** From `- name: a` and `value: b` to `a: b`. */
function toPair(yaml: YamlText, index: number): Entry {
  const [name, value] = [yaml.get(['parameters', index, 'name']), yaml.get(['parameters', index, 'value'])];
  const [, key = '', note] = /^:\s*("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|.*?)(?:\s+(#.*))?\s*$/.exec(name.rest) ?? [];
  const above = yaml.get(['parameters', index]).above + name.above + (note ? `${note}\n` : '') + value.above;
  return { above, key, rest: value.rest };
}

/** Puts the flat parameter at `path` back into the text of its block. */
export function restoreFlat(flat: FlatField, text: string, source: YamlText, path: Path, layout: Layout): string {
  const valuePath = [...path, parameterTypes[flat.name]];
  const { rest } = source.get(valuePath);
  const fromPair = (name: string): Entry => {
    const { above, key, rest } = source.get([...valuePath, name]);
    return { ...item({ above: '', key: 'name', rest: `: ${key}` }, { above: '', key: 'value', rest }), above };
  };
  const restored = print({
    ...(flat.key === 'parameters'
      ? nested(flat.key, print(...source.keys(valuePath).map(fromPair)), layout.list, noteOf(rest))
      : { key: flat.key, rest }),
    above: source.get(path).above,
  });

  const options = readFields(text);
  if (flat.key === 'values' && (options.values || options.valuesObject)) {
    throw new UnflapError(
      'migration',
      'a native source has one set of inline values; merge the "values" parameter into those of "helm"',
    );
  }
  if (flat.key in options || text.startsWith('{')) return merged(flat, options, readFields(restored));
  if (text.includes(signpost(flat))) return text.replace(signpost(flat), () => restored);
  return text ? `${text}\n${restored}` : restored;
}

function readFields(text: string): Fields {
  const value = parseYaml(text, { file: 'a parameter' });
  return isFields(value) ? value : {};
}

function merged({ key }: FlatField, options: Fields, restored: Fields): string {
  const value = key === 'values' ? String(restored[key]) : [...listAt(options, [key]), ...listAt(restored, [key])];
  return toYaml({ ...options, [key]: value }).trimEnd();
}
