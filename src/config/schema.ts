import * as v from 'valibot';
import { block, mapOf } from '../manifest/validate.ts';
import type { Value } from '../manifest/value.ts';
import { actions } from '../rules/custom/actions.ts';
import { unknownName } from '../support/suggest.ts';
import { namesUnder } from './rules.ts';
import { ALL } from './switches.ts';

// unflap.schema.json is generated from this file, descriptions included.

type Schema<Output> = v.GenericSchema<unknown, Output>;

function described<Output>(description: string, schema: Schema<Output>): Schema<Output> {
  return v.pipe(schema, v.description(description));
}

function optional<Output>(description: string, schema: Schema<Output>): v.OptionalSchema<Schema<Output>, undefined> {
  return v.optional(described(description, schema));
}

const oneOrMore = v.union([v.string(), v.array(v.string())], 'expected a string or a list of strings');

const builtInNames = [...namesUnder([]), ALL];
const actionNames = Object.keys(actions) as (keyof typeof actions)[];

/** The list is for editors to offer. Any other name may be that of a custom rule. */
const name = v.union([v.picklist(builtInNames), v.string()], 'expected a name');

const switches = {
  enable: optional('Rules, ready-made sets and findings to turn on.', v.array(name)),
  disable: optional('Rules, ready-made sets and findings to turn off, or "all".', v.array(name)),
};

const selector = described(
  'Selects objects. An object must match every field that you set. "*" matches any text.',
  block({
    group: optional('The API group, without a version. The core group is "".', oneOrMore),
    kind: optional('The kind.', oneOrMore),
    name: optional('The name.', oneOrMore),
    labels: optional('Labels that the object has.', mapOf(v.string())),
  }),
);

const ruleName = v.pipe(
  v.string(),
  v.regex(/^[a-z0-9][a-z0-9.-]*$/, 'expected lower-case letters, digits, "-" and "."'),
  v.check((text) => !builtInNames.includes(text), 'this name is taken by a rule or a finding of unflap'),
);

const rule = block({
  name: described(
    'The name that "unflap explain" shows, and that enable and disable refer to. Entries with the same name are one rule.',
    ruleName,
  ),
  reason: optional('Why the rule is needed, in one line. "unflap explain" shows it.', v.string()),
  match: v.optional(selector),
  path: described('The path of the field, such as spec.items[*].size.', oneOrMore),
  action: described(
    'What to do with the field.',
    v.picklist(actionNames, ({ input }) => unknownName('action', String(input), actionNames)),
  ),
  value: optional('For the action "default": what to write where the field is absent.', v.any() as Schema<Value>),
  by: optional('For the action "sort": the field of the items to compare.', v.string()),
});

const generated = block({
  allowNew: optional(
    'Allow new generated values in objects that are already deployed, when unflap has no stored value for them.',
    v.boolean(),
  ),
  renamedFrom: optional(
    'The previous name of the Application, in the same project. Its stored values carry over.',
    v.string(),
  ),
  fields: optional(
    'Overrides whether unflap keeps or renews the generated value in a field. The last entry that matches wins.',
    v.array(
      block({
        match: v.optional(selector),
        path: described('The path of the field, such as metadata.annotations.id.', oneOrMore),
        action: described(
          '"keep" keeps the value across every edit. "renew" generates a new one whenever the rest of the output changes.',
          v.picklist(['keep', 'renew'], 'expected "keep" or "renew"'),
        ),
      }),
    ),
  ),
});

export const configSchema = block({
  ...switches,
  overrides: optional(
    'Turns rules and findings on or off for some objects. The last entry that matches wins.',
    v.array(block({ match: selector, ...switches })),
  ),
  rules: optional('Custom rules, for operators that rewrite their resources.', v.array(rule)),
  generated: optional('Settings for the passwords, IDs and timestamps that a chart generates.', generated),
  crds: optional(
    'Files and folders with CRDs that the source does not render. Paths are relative to this directory or, with a leading "/", to the root of the repository.',
    v.array(v.string()),
  ),
});

/** Written once in the JSON Schema. */
export const sharedSchemas = { name, oneOrMore, selector };

export type Config = v.InferOutput<typeof configSchema>;
