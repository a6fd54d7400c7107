import { isEncrypted } from '../manifest/encrypted.ts';
import { groupOf } from '../manifest/identity.ts';
import type { KubeObject, Manifest } from '../manifest/value.ts';
import { type Catalog, createCatalog, type Target } from '../schema/catalog.ts';
import { UnflapError } from '../support/errors.ts';
import { unknownName } from '../support/suggest.ts';
import { type Change, Draft, type Surroundings } from './draft.ts';
import { listRules } from './index.ts';
import type { Rule } from './rule.ts';

export interface NormalizeOptions extends Target, Pick<Surroundings, 'migratedSpec'> {
  /** Names of rules to turn on. */
  readonly enable?: readonly string[];
  /** Names of rules to turn off. This wins over `enable`. */
  readonly disable?: readonly string[];
  /** CRDs from outside the render. A CRD among the manifests overrides one of these. */
  readonly crds?: readonly KubeObject[];
  readonly customRules?: readonly Rule[];
  /** Whether a rule runs on one object. `isOn` is the answer from its default, `enable` and `disable`. */
  readonly appliesTo?: (rule: Rule, object: KubeObject, isOn: boolean) => boolean;
}

/** `object` is the normalized one. It shares its unchanged parts with `rendered`. */
export interface NormalizedManifest extends Manifest {
  readonly rendered: KubeObject;
  /** In order: replayed on `rendered`, they give `object`. */
  readonly changes: readonly Change[];
}

export interface Normalized {
  readonly manifests: readonly NormalizedManifest[];
  readonly catalog: Catalog;
  /** Every rule, on or off. */
  readonly rules: readonly Rule[];
}

/** Rewrites what would flap. The manifests keep their order and are not changed in place. */
export function normalize(manifests: readonly Manifest[], options: NormalizeOptions = {}): Normalized {
  const { enable = [], disable = [], crds = [], migratedSpec, appliesTo = (_rule, _object, isOn) => isOn } = options;
  const rules = listRules(options.customRules);
  const names = rules.map(({ name }) => name);
  const unknown = [...enable, ...disable].find((name) => !names.includes(name));
  if (unknown !== undefined) throw new UnflapError('usage', unknownName('rule', unknown, names));
  const isOn = ({ name, risk }: Rule): boolean => !disable.includes(name) && (!risk || enable.includes(name));

  const objects = manifests.map(({ object }) => object);
  const surroundings = { objects, catalog: createCatalog([...crds, ...objects], options), migratedSpec };

  function normalizeOne({ object: rendered, origin }: Manifest): NormalizedManifest {
    const draft = new Draft(rendered, surroundings);
    const group = groupOf(rendered);
    for (const rule of isEncrypted(rendered) ? [] : rules) {
      if (rule.group && rule.group !== group) continue;
      draft.rule = rule.name;
      if (appliesTo(rule, rendered, isOn(rule))) rule.apply(draft);
    }
    return { object: draft.object, origin, rendered, changes: draft.changes };
  }

  return { manifests: manifests.map(normalizeOne), catalog: surroundings.catalog, rules };
}
