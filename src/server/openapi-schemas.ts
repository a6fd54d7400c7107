import { DIFF_MODES } from '../argocd/diff-mode.ts';
import { ARGO_CD_STATUSES, VERDICTS } from '../diff/report.ts';

type Schema = Record<string, unknown>;

export const ref = (name: string): Schema => ({ $ref: `#/components/schemas/${name}` });
export const listOf = (items: Schema): Schema => ({ type: 'array', items });
export const text = (description?: string): Schema => ({ type: 'string', description });
const integer = (description?: string): Schema => ({ type: 'integer', description });
const oneOf = (...values: string[]): Schema => ({ type: 'string', enum: values });
const masked = (description: string): Schema => ({ description: `${description} A Secret's values are masked.` });

export function record(required: Record<string, Schema>, optional: Record<string, Schema> = {}): Schema {
  return { type: 'object', required: Object.keys(required), properties: { ...required, ...optional } };
}

const position = { line: integer('Counts from 1.'), column: integer('Counts from 1.') };
const subject = { object: ref('ObjectId'), origin: ref('Location') };
const index = integer("The object's place in the input, from 0.");
const application = text();
const mode = oneOf(...DIFF_MODES);
const outcome = { argoCd: oneOf(...ARGO_CD_STATUSES), verdict: oneOf(...VERDICTS), remedies: listOf(ref('Remedy')) };

export const schemas: Record<string, Schema> = {
  KubeObject: { ...record({ apiVersion: text(), kind: text() }), additionalProperties: true },
  List: record({ apiVersion: oneOf('v1'), kind: oneOf('List'), items: listOf(ref('KubeObject')) }),
  ObjectId: record({ group: text('Empty for the core group.'), kind: text(), name: text() }, { namespace: text() }),
  Location: record({ file: text() }, position),
  Problem: record(
    { type: text(), title: text(), status: integer(), detail: text() },
    { code: text('The kind of failure, such as "syntax" or "limit".'), file: text(), ...position },
  ),
  Rule: record(
    { name: text(), description: text(), reason: text(), enabled: { type: 'boolean' } },
    { risk: text('A rule with a risk is off by default.') },
  ),
  ExplainReport: record({
    objectCount: integer(),
    objects: listOf(
      record(
        {
          ...subject,
          index,
          causes: listOf(ref('Cause')),
          generated: listOf(record({ path: text(), treatment: oneOf('kept', 'renewed', 'checksum', 'sorted') })),
          changes: listOf(ref('Change')),
        },
        { application, mode },
      ),
    ),
  }),
  Cause: record({ path: text('A field that Argo CD does not know.'), message: text() }),
  Change: record(
    { path: text(), rule: text(), reason: text(), modes: listOf(mode), matters: { type: 'boolean' } },
    { before: masked('Absent when the rule added the field.'), after: masked('Absent when the rule removed it.') },
  ),
  CheckReport: record({ objectCount: integer(), findings: listOf(ref('Finding')) }),
  Finding: record(
    {
      name: text(),
      severity: oneOf('error', 'warning', 'notice'),
      ...subject,
      index,
      message: text(),
      consequence: text(),
      remedy: record({ text: text(), snippet: text('Ready to paste.') }),
    },
    { application, path: text('Absent when it concerns the whole object.') },
  ),
  DiffReport: record({
    clean: { type: 'boolean', description: 'Everything settles, as it is or through unflap.' },
    applications: listOf(record({ mode, onPlugin: { type: 'boolean' }, ...outcome }, { name: text() })),
    objects: listOf(
      record(
        {
          ...subject,
          status: oneOf('synced', 'out-of-sync', 'missing', 'extra', 'skipped'),
          ...outcome,
          notes: listOf(text()),
          differences: listOf(ref('Difference')),
        },
        { application },
      ),
    ),
  }),
  Remedy: record(
    { title: text(), text: text('Ready to paste. Empty where the title says it all.') },
    { config: { type: 'object', description: "The text as data, where it is unflap's configuration." } },
  ),
  Difference: record(
    {
      class: oneOf('noise', 'generated', 'managed', 'stuck', 'fails', 'drift'),
      path: text(),
      reason: text(),
      remedies: listOf(ref('Remedy')),
    },
    {
      desired: masked('Absent where the desired object lacks the field.'),
      live: masked('Absent where the live object lacks the field.'),
      hidden: { type: 'boolean', description: 'Argo CD does not show it.' },
      rule: text('The rule that removes this noise.'),
      manager: text('Who wrote the live value.'),
    },
  ),
};
