import { formatPath } from '../manifest/path.ts';
import { findAll, parsePattern } from '../rules/custom/pattern.ts';
import { selects } from '../rules/custom/selector.ts';
import type { GeneratedPolicy, GeneratedSettings } from '../rules/evaluation.ts';
import type { Config } from './schema.ts';

/** Merges the `generated` blocks. A later configuration overrides an earlier one. */
export function generatedSettings(configs: readonly Config[]): GeneratedSettings {
  const blocks = configs.flatMap(({ generated }) => generated ?? []);
  const fields = blocks.flatMap((block) => block.fields ?? []);
  const policy: GeneratedPolicy = (object, path) => {
    const covers = (text: string): boolean =>
      findAll(object, parsePattern(text) ?? []).some(
        (found) => formatPath(found.path) === formatPath(path.slice(0, found.path.length)),
      );
    return fields.findLast((field) => selects(field.match, object) && [field.path].flat().some(covers))?.action;
  };
  return { ...Object.assign({}, ...blocks), policy: fields.length > 0 ? policy : undefined };
}
