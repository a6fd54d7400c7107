import { posix } from 'node:path';
import { type BlockName, blockNames, isMigrated, isSameCheckout, textOf } from '../argocd/application.ts';
import { helmFiles } from '../argocd/plugin-source.ts';
import { IN_CHART } from '../argocd/source-options.ts';
import { listAt, type Path, stringAt, valueAt } from '../manifest/path.ts';
import { type Fields, isZero, type Value } from '../manifest/value.ts';
import { parseYaml } from '../manifest/yaml.ts';
import { type Entry, field, item, nested, print } from './entry.ts';
import { flatFields, restoreFlat } from './flat.ts';
import { type Rewrite, sourcePath } from './site.ts';
import { DEFAULT_REF, FORMER_REF } from './to-plugin.ts';
import { YamlText } from './yaml-text.ts';

/** A parameter that has a value, and its place in the list. */
interface GivenParameter {
  readonly name: string;
  readonly index: number;
  readonly value: Value;
}

export function givenParameters(source: Fields): GivenParameter[] {
  if (!isMigrated(source)) return [];
  return listAt(source, ['plugin', 'parameters']).flatMap((parameter, index) => {
    const values = ['string', 'array', 'map'].map((key) => valueAt(parameter, [key]));
    const value = values.find((candidate) => candidate && !isZero(candidate));
    return value ? [{ name: stringAt(parameter, ['name']) ?? '', index, value }] : [];
  });
}

export function chartParameter(source: Fields): GivenParameter | undefined {
  return givenParameters(source).find(({ name }) => name === 'chart');
}

/** The `ref` that a migration left in a comment. */
function formerRef(yaml: YamlText, path: Path): Entry | undefined {
  const place = yaml.has([...path, 'path']) ? yaml.get([...path, 'path']) : undefined;
  return place?.rest.startsWith(FORMER_REF)
    ? { ...place, key: 'ref', rest: place.rest.slice(FORMER_REF.length) }
    : undefined;
}

function withFormerRefs(rewrite: Rewrite): Rewrite {
  const sources = [...rewrite.sources];
  for (const [index, source] of sources.entries()) {
    const entry = chartParameter(source) && !source.ref && formerRef(rewrite.yaml, sourcePath(rewrite, index));
    const ref = entry && stringAt(parseYaml(print(entry), { file: 'the source' }), ['ref']);
    if (ref && !sources.some((other) => other.ref === ref)) sources[index] = { ...source, ref };
  }
  return { ...rewrite, sources };
}

export function toNative(given: Rewrite): void {
  const rewrite = withFormerRefs(given);
  const { sources, yaml, layout } = rewrite;
  if (yaml.has(['source']) && sources.some(chartParameter)) {
    const fields = yaml.keys(['source']).map((key) => yaml.get(['source', key]));
    yaml.set(['source'], nested('sources', print(item(...fields)), layout.list));
  }
  const refSources = new Map<Fields, Entry>();
  for (const [index, source] of sources.entries()) {
    if (!isMigrated(source)) continue;
    const path = sourcePath(rewrite, index);
    const blocks = nativeBlocks(rewrite, source, path);
    if (chartParameter(source)) refSources.set(source, swapChartBack(rewrite, source, path));
    const { above } = yaml.get([...path, 'plugin']);
    yaml.set([...path, 'plugin'], ...blocks.map((block, at) => (at === 0 ? { ...block, above } : block)));
  }
  // Backwards, so that the indexes that are still to be used stay right.
  for (const [index, source] of [...sources.entries()].reverse()) {
    const charts = chartsBeside(source, sources);
    const [first, last] = [charts[0], charts.at(-1)];
    const refSource = last && refSources.get(last);
    if (!first || !refSource || existingRefSource(source, sources)) continue;
    const side = chartParameter(first)?.index === 0 ? 'after' : 'before';
    if (source === (side === 'after' ? last : first)) yaml.insert(side, ['sources', index], refSource);
  }
}

/** The pulled charts that have their values in the same repository and revision as this source. */
function chartsBeside(source: Fields, sources: readonly Fields[]): Fields[] {
  return sources.filter((other) => chartParameter(other) && isSameCheckout(other, source));
}

function existingRefSource(source: Fields, sources: readonly Fields[]): Fields | undefined {
  return sources.find((other) => other.ref && !chartParameter(other) && isSameCheckout(other, source));
}

/** The `ref` name for this source's repository, if the native form needs one. */
function refOf(source: Fields, sources: readonly Fields[]): string | undefined {
  const charts = chartsBeside(source, sources);
  const named = existingRefSource(source, sources) ?? charts.find(({ ref }) => ref);
  if (named || !chartParameter(source)) return named && textOf(named, 'ref');
  const position = sources.findIndex((other) => charts.includes(other));
  const isTaken = (other: Fields, index: number): boolean =>
    other.ref === DEFAULT_REF ||
    (index < position && chartParameter(other) !== undefined && refOf(other, sources) === DEFAULT_REF);
  return sources.some(isTaken) ? DEFAULT_REF + position : DEFAULT_REF;
}

function nativeBlocks({ sources, yaml, layout }: Rewrite, source: Fields, path: Path): Entry[] {
  const given = givenParameters(source);
  const pathOf = ({ index }: GivenParameter): Path => [...path, 'plugin', 'parameters', index];
  const blockOf = ({ name }: GivenParameter): BlockName | undefined =>
    blockNames.find((block) => block === name) ?? flatFields.find((flat) => flat.name === name)?.block;

  return [...new Set(given.flatMap((parameter) => blockOf(parameter) ?? []))].map((block) => {
    const whole = given.find(({ name }) => name === block);
    let text = String(whole?.value ?? '').replace(/^---\n|\n$/g, '');
    for (const parameter of given) {
      const flat = flatFields.find((flat) => flat.name === parameter.name && flat.block === block);
      if (flat) text = restoreFlat(flat, text, yaml, pathOf(parameter), layout);
    }
    if (block === 'helm') text = withNativeFiles(text, source, refOf(source, sources));
    if (/^[{&]/.test(text) && !String(whole?.value).endsWith('\n')) return { above: '', key: block, rest: `: ${text}` };
    const note = whole && /^: [|>][-+\d]*(.*)/.exec(yaml.get([...pathOf(whole), 'string']).rest)?.[1];
    return nested(block, text, layout.map, note);
  });
}

function withNativeFiles(text: string, source: Fields, ref: string | undefined): string {
  const yaml = new YamlText(text);
  const isPulled = chartParameter(source) !== undefined;
  for (const { path, name } of helmFiles(parseYaml(text, { file: 'parameter "helm"' }))) {
    if (isPulled && name.startsWith(IN_CHART)) yaml.replacePrefix(path, IN_CHART, '');
    else if (ref && name.startsWith('/')) yaml.replacePrefix(path, '', `$${ref}`);
    else if (isPulled) yaml.replacePrefix(path, '', `$${ref}${posix.join('/', textOf(source, 'path'), '/')}`);
  }
  return yaml.text;
}

/** Undoes `swapChart`, and returns the `ref` source that holds the value files. */
function swapChartBack({ sources, yaml }: Rewrite, source: Fields, path: Path): Entry {
  const { index = 0, value } = chartParameter(source) ?? {};
  const parameterPath = [...path, 'plugin', 'parameters', index];
  const take = (key: string): Entry => yaml.get([...parameterPath, 'map', key]);
  const [repoURL, name, version] = [take('repoURL'), take('name'), take('version')];

  const own = (key: string): Entry[] => (yaml.has([...path, key]) ? [yaml.get([...path, key])] : []);
  const refName = String(refOf(source, sources));
  const [place = formerRef(yaml, path) ?? field('path', '')] = source.ref ? own('ref') : own('path');
  const rest = source.path === '.' && !source.ref ? place.rest.replace('.', refName) : field('ref', refName).rest;
  const fields: Record<string, Entry[]> = {
    repoURL: own('repoURL'),
    name: [source.ref ? place : { above: place.above, key: 'ref', rest }],
    version: own('targetRevision'),
  };
  const refSource = item(...yaml.keys([...parameterPath, 'map']).flatMap((key) => fields[key] ?? []));

  const url = stringAt(value, ['repoURL']) ?? '';
  const artifact = url.startsWith('oci://') && `${url.replace(/\/$/, '')}/${stringAt(value, ['name'])}`;
  yaml.remove([...path, 'ref']);
  yaml.set([...path, 'repoURL'], artifact ? field('repoURL', artifact) : repoURL);
  yaml.set([...path, 'path'], artifact ? { above: '', key: 'path', rest: ': .' } : { ...name, key: 'chart' });
  yaml.set([...path, 'targetRevision'], { ...version, key: 'targetRevision' });
  return { ...refSource, above: yaml.get(parameterPath).above };
}
