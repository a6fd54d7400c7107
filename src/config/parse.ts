import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { formatPath, type Path } from '../manifest/path.ts';
import { validate } from '../manifest/validate.ts';
import { parseYaml } from '../manifest/yaml.ts';
import type { Rewrite } from '../rules/custom/index.ts';
import { parsePattern } from '../rules/custom/pattern.ts';
import { type Location, UnflapError } from '../support/errors.ts';
import { limits } from '../support/limits.ts';
import { namesUnder } from './rules.ts';
import { type Config, configSchema } from './schema.ts';
import { checkNames, type Refuse } from './switches.ts';

/** Reads one configuration. It may name the custom rules of those `beneath` it. */
export function parseConfig(text: string, file: string, beneath: readonly Config[] = []): Config {
  if (text.length > limits.configBytes) {
    throw new UnflapError('limit', `larger than the limit of ${limits.configBytes / 1024} KiB`, { file });
  }
  // Parse values as in a manifest. The `yaml` package is only for their positions and for duplicate keys.
  const value = parseYaml(text, { file }) ?? {};
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const at = (offset: number): Location => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line, column: col };
  };
  const duplicate = document.errors.find(({ code }) => code === 'DUPLICATE_KEY');
  if (duplicate) throw new UnflapError('config', 'this key is given twice', at(duplicate.pos[0]));

  const locate = (path: Path): Location => at(offsetOf(document, path));
  const config = validate(configSchema, value, 'config', '', locate);
  const refuse: Refuse = (reason, path) => new UnflapError('config', `${formatPath(path)}: ${reason}`, locate(path));

  const known = namesUnder([...beneath, config]);
  checkNames(config, known, refuse);
  for (const [index, override] of (config.overrides ?? []).entries()) {
    checkNames(override, known, (reason, path) => refuse(reason, ['overrides', index, ...path]));
  }
  for (const [index, rule] of (config.rules ?? []).entries()) {
    checkRule(rule, (reason, path) => refuse(reason, ['rules', index, ...path]));
  }
  for (const [index, { path }] of (config.generated?.fields ?? []).entries()) {
    checkRule({ action: 'drop', path }, (reason, at) => refuse(reason, ['generated', 'fields', index, ...at]));
  }
  return config;
}

function checkRule({ action, path, value, by }: Rewrite, refuse: Refuse): void {
  const isDefault = action === 'default';
  if (by !== undefined && action !== 'sort') throw refuse('is allowed only with the action "sort"', ['by']);
  if (isDefault !== (value !== undefined)) {
    throw refuse(isDefault ? 'is required by the action "default"' : 'is allowed only with the action "default"', [
      'value',
    ]);
  }
  for (const [index, text] of [path].flat().entries()) {
    const [pattern, at] = [parsePattern(text), path === text ? ['path'] : ['path', index]];
    if (!pattern) throw refuse('expected a path such as spec.items[*].size or data["a.txt"], with at most one **', at);
    if (isDefault && typeof pattern.at(-1) !== 'string') {
      throw refuse('the action "default" needs a path that ends in the name of a field', at);
    }
  }
}

/** Where the key or the item at the path starts, or else the nearest one that holds it. */
function offsetOf(document: Document, path: Path): number {
  const holder = document.getIn(path.slice(0, -1), true);
  const last = path.at(-1);
  const key = isMap(holder) && holder.items.find((pair) => isScalar(pair.key) && String(pair.key.value) === last)?.key;
  const node = isSeq(holder) ? holder.items[Number(last)] : key;
  if (isNode(node) && node.range) return node.range[0];
  return path.length > 0 ? offsetOf(document, path.slice(0, -1)) : (document.contents?.range?.[0] ?? 0);
}
