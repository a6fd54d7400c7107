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
  'Which objects. They must match all that is stated. "*" stands for any text.',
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
  name: described('What explain shows, and what enable and disable take. Entries may share one.', ruleName),
  reason: optional('One line on why, for explain.', v.string()),
  match: v.optional(selector),
  path: described('Where in the object, such as spec.items[*].size.', oneOrMore),
  action: described(
    'What to do there.',
    v.picklist(actionNames, ({ input }) => unknownName('action', String(input), actionNames)),
  ),
  value: optional('For the action "default": what to write where the field is absent.', v.any() as Schema<Value>),
  by: optional('For the action "sort": the field of the items to compare.', v.string()),
});

const generated = block({
  allowNew: optional('Let objects that are already deployed get new values, where none is remembered.', v.boolean()),
  renamedFrom: optional("The Application's old name in the same project, whose values it takes over.", v.string()),
  fields: optional(
    'Fields whose generated values are kept or renewed, whatever unflap would do. The last entry that matches wins.',
    v.array(
      block({
        match: v.optional(selector),
        path: described('Where in the object, such as metadata.annotations.id.', oneOrMore),
        action: described(
          '"keep" across every edit, or "renew" whenever the rest of the output changes.',
          v.picklist(['keep', 'renew'], 'expected "keep" or "renew"'),
        ),
      }),
    ),
  ),
});

export const configSchema = block({
  ...switches,
  overrides: optional(
    'Switches for some objects. The last one that matches wins.',
    v.array(block({ match: selector, ...switches })),
  ),
  rules: optional('Custom rules, for operators that rewrite their resources.', v.array(rule)),
  generated: optional('The passwords, ids and times that a chart generates.', generated),
  crds: optional(
    'Files and folders of CRDs that live elsewhere, from this directory or, with a leading "/", from the root of the repository.',
    v.array(v.string()),
  ),
});

/** Written once in the JSON Schema. */
export const sharedSchemas = { name, oneOrMore, selector };

export type Config = v.InferOutput<typeof configSchema>;
