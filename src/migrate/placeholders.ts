import { isPair, isScalar, parseDocument, type Scalar, visit } from 'yaml';
import type { BlockName } from '../argocd/application.ts';
import { listAt, stringAt, valueAt } from '../manifest/path.ts';
import { isFields, type KubeObject, type Value } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import { UnflapError } from '../support/errors.ts';
import { parseOptions } from './span.ts';

// Natively a placeholder is filled in one string at a time. In a block that has become one string it
// is filled in before the YAML is read, so a quote or a line break in its value would be read as YAML.

export const PLACEHOLDER = /\{\{.*?\}\}/gs;
const UNSAFE_TEXT = /['"\\\n\r]|:(?: |$)| #/;

/** Fields that hold arbitrary text. The others hold names, paths or versions, where unsafe text never worked. */
const FREE_TEXT_FIELDS = /^(?:values|valuesObject|parameters|patches|commonAnnotations|jsonnet)$/;

/** What Argo CD's generators fill with names, paths, URLs, labels and hashes. */
const SAFE_PARAMETERS =
  /^(?:name(?:Normalized)?|server|project|path\b.*|metadata\.labels\..*|number|\w*_slug|branchNormalized|\w*sha(?:_7)?|repository|organization|url)$/;

const SAFE_FUNCTIONS = new Set(
  `base coalesce default dig index kebabcase lower normalize printf replace sha256sum slugify substr title
  toString trim trimAll trimPrefix trimSuffix trunc upper`.split(/\s+/),
);
const CONDITIONS = new Set('if else end eq ne and or not'.split(' '));

/** Refuses a block's text if filling in its placeholders could do more than change the strings that hold them. */
export function checkPlaceholders(set: KubeObject, block: BlockName, text: string): void {
  let outsideStrings = text.split('{{').length - 1;
  visit(parseDocument(text, parseOptions), {
    Scalar(_, scalar, ancestors): void {
      const pair = ancestors.find(isPair);
      const key = isScalar(pair?.key) ? String(pair.key.value) : '';
      const written = text.slice(scalar.range?.[0], scalar.range?.[1]);
      outsideStrings -= written.split('{{').length - 1;
      const problem = problemOf(set, key, scalar, written);
      if (problem) throw new UnflapError('migration', `in ${block}.${key}, ${problem}`);
    },
  });
  if (outsideStrings > 0) {
    throw new UnflapError('migration', `a comment in ${block} holds "{{", and would be run as a template; reword it`);
  }
}

function problemOf(set: KubeObject, key: string, scalar: Scalar, written: string): string | undefined {
  const isQuoted = scalar.type?.startsWith('QUOTE') === true;
  for (const placeholder of String(scalar.value).match(PLACEHOLDER) ?? []) {
    if (!written.includes(placeholder)) {
      return `${placeholder} is escaped or folded; put it on one line, in single quotes if it contains double quotes, or the reverse`;
    }
    if (scalar.type === 'PLAIN' && mayChangeType(written)) {
      return `${placeholder} could turn its string into a number or a boolean; quote the string`;
    }
    const parameters = parametersIn(set, placeholder, isQuoted);
    if (!parameters || (FREE_TEXT_FIELDS.test(key) && !parameters.every((name) => isSafe(set, name)))) {
      return `${placeholder} could hold a quote or a line break, and change the block's structure; ${workaroundFor(key)}`;
    }
  }
  return undefined;
}

function workaroundFor(key: string): string {
  const fromList = 'take the value from a list generator';
  return /^(?:values|parameters)/.test(key)
    ? `set it in helm.values (without valuesObject) or helm.parameters (without forceString), or ${fromList}`
    : `${fromList}, or keep it in a file of the source`;
}

function mayChangeType(written: string): boolean {
  const start = written.slice(0, written.indexOf('{{')).toLowerCase();
  const words = ['yes', 'no', 'true', 'false', 'on', 'off', 'null', '~'];
  return (
    /^[-+.\d][\da-fox._+-]*$/.test(written.replace(PLACEHOLDER, '')) || words.some((word) => word.startsWith(start))
  );
}

/** The generator parameters that a placeholder prints. Undefined if it could also print unsafe text. */
function parametersIn(set: KubeObject, placeholder: string, isQuoted: boolean): string[] | undefined {
  const action = placeholder.slice(2, -2);
  if (!valueAt(set, ['spec', 'goTemplate'])) return [action.trim()];
  // Outside quotes, trimming and conditions reach the block's own indentation.
  if (!isQuoted && /^-|-$/.test(action)) return undefined;
  const words =
    action
      .replace(/index\s+(\.[\w.]*)\s+"([^"]*)"/g, (_, map: string, key: string) => `${map}.${key.replace(/\W/g, '_')}`)
      .match(/"(?:[^"\\]|\\.)*"|[^\s|()-]+/g) ?? [];
  const isAllowed = (word: string): boolean =>
    word.startsWith('"')
      ? !UNSAFE_TEXT.test(word.slice(1, -1)) && !/%[^sdv]/.test(word)
      : /^[.\d]/.test(word) || SAFE_FUNCTIONS.has(word) || (isQuoted && CONDITIONS.has(word));
  if (!words.every(isAllowed)) return undefined;
  const printsNoParameter =
    ['if', 'else'].includes(String(words[0])) || /\|\s*(?:normalize|slugify[^|]*)\s*$/.test(action);
  return printsNoParameter ? [] : words.filter((word) => word.startsWith('.')).map((word) => word.replace(/^\.+/, ''));
}

function isSafe(set: KubeObject, parameter: string, seen: readonly string[] = []): boolean {
  const stated = statedValues(set, parameter);
  if (stated.length === 0 || seen.includes(parameter))
    return SAFE_PARAMETERS.test(parameter) || isInName(set, parameter);
  return stated.every((value) => {
    if (typeof value === 'object' && value !== null) return false;
    const inner = (String(value).match(PLACEHOLDER) ?? []).map((placeholder) => parametersIn(set, placeholder, true));
    return (
      !UNSAFE_TEXT.test(String(value).replace(PLACEHOLDER, '')) &&
      inner.every((names) => names?.every((name) => isSafe(set, name, [...seen, parameter])))
    );
  });
}

/** Part of a valid Kubernetes name is safe, wherever it came from. */
function isInName(set: KubeObject, parameter: string): boolean {
  const template = valueAt(set, ['spec', 'template']);
  const names = [stringAt(template, ['metadata', 'name']), stringAt(template, ['spec', 'destination', 'namespace'])];
  return (toJson(names).match(PLACEHOLDER) ?? []).some((placeholder) => bareName(placeholder) === parameter);
}

/** `env` for both `{{env}}` and `{{ .env }}`. */
export function bareName(placeholder: string): string {
  return placeholder.slice(2, -2).trim().replace(/^\./, '');
}

/** Each generator's own fields, such as the map under `list`, at any depth. */
export function generatorsOf(owner: Value | undefined): Value[] {
  const generators = listAt(owner, ['generators']).flatMap((entry) => (isFields(entry) ? Object.values(entry) : []));
  return [...generators, ...generators.flatMap(generatorsOf)];
}

/** The values that the ApplicationSet itself gives a parameter, in list elements or in a generator's `values`. */
export function statedValues(set: KubeObject, parameter: string): Value[] {
  const path = parameter.split('.');
  return generatorsOf(set.spec)
    .flatMap((generator) => [...listAt(generator, ['elements']), ...(path[0] === 'values' ? [generator] : [])])
    .map((holder) => valueAt(holder, path) ?? valueAt(holder, [parameter]))
    .filter((value) => value !== undefined);
}
