import { identify, type ObjectId } from '../manifest/identity.ts';
import { formatPath } from '../manifest/path.ts';
import type { ChangingField, Evaluation } from '../rules/evaluation.ts';
import { cached } from '../support/cached.ts';
import type { Diagnosis } from './diagnosis.ts';
import { snippetFor } from './support/remedies.ts';

/** An object whose name changes can only be told by its template. */
function keysOf({ group, kind, namespace, name }: ObjectId, file: string): [byName: string, byTemplate: string] {
  return [[group, kind, namespace, name].join('/'), [group, kind, file].join('\n')];
}

function isName({ path }: ChangingField): boolean {
  return formatPath(path) === 'metadata.name';
}

const fieldsByObject = cached(({ changingFields = [] }: Evaluation) => {
  const fields = new Map<string, ChangingField[]>();
  for (const field of changingFields) {
    const [byName, byTemplate] = keysOf(field.object, field.origin.file);
    const key = isName(field) ? byTemplate : byName;
    const others = fields.get(key) ?? [];
    fields.set(key, others);
    others.push(field);
  }
  return fields;
});

const KEPT = {
  severity: 'notice',
  message: 'This changes between renders. It survives an edit, because the chart looks it up.',
  consequence: 'Without unflap it changes whenever Argo CD renders. With unflap it depends on the state store.',
  advice: 'Back up the store, and adopt a live value with "unflap state import" before you migrate. Then accept it:',
} as const;

const REGENERATED = {
  severity: 'warning',
  message: 'This changes between renders, and does not survive an edit.',
  consequence: 'unflap holds it until the chart or its values change. Then it changes, as under helm upgrade.',
  advice: 'Set it in the chart’s values, or point the chart at a Secret of your own. If it may change, accept it:',
} as const;

export const changingField: Diagnosis = {
  name: 'changing-field',
  ofObject({ application, rendered, origin }) {
    const id = identify(rendered);
    const fields = keysOf(id, origin.file).flatMap((key) => fieldsByObject(application).get(key) ?? []);
    const match = { kind: id.kind, ...(!fields.some(isName) && { name: id.name }) };
    return fields.map(({ path, survives }) => {
      const { advice, ...problem } = survives ? KEPT : REGENERATED;
      const snippet = snippetFor('.unflap.yaml', { overrides: [{ match, disable: ['changing-field'] }] });
      return { ...problem, path, remedy: { text: advice, snippet } };
    });
  },
};
