import { cached } from '../cached.ts';
import { identify, type ObjectId } from '../manifest/identity.ts';
import { formatPath } from '../manifest/path.ts';
import type { Diagnosis, Problem } from './diagnosis.ts';
import type { Application, ChangingField } from './subject.ts';
import { snippetFor } from './support/remedies.ts';

/** An object whose name changes can only be told by its template. */
function keysOf({ group, kind, namespace, name }: ObjectId, file: string): [byName: string, byTemplate: string] {
  return [[group, kind, namespace, name].join('/'), [group, kind, file].join('\n')];
}

const fieldsByObject = cached(({ changingFields = [] }: Application) => {
  const fields = new Map<string, ChangingField[]>();
  for (const field of changingFields) {
    const [byName, byTemplate] = keysOf(field.object, field.origin.file);
    const key = formatPath(field.path) === 'metadata.name' ? byTemplate : byName;
    const others = fields.get(key) ?? [];
    fields.set(key, others);
    others.push(field);
  }
  return fields;
});

const KEPT: Problem = {
  severity: 'notice',
  message: 'The chart generates this value anew in each render. It survives an edit: the chart looks it up.',
  consequence: 'Without unflap it changes whenever Argo CD renders. With unflap it lives in the state store.',
  remedy: {
    text: 'Back up the store, and adopt a live value with "unflap state import" before you migrate. Then accept it:',
    snippet: snippetFor('.unflap.yaml', { disable: ['changing-field'] }),
  },
};

const REGENERATED: Problem = {
  severity: 'warning',
  message: 'The chart generates this value anew in each render. It does not survive an edit.',
  consequence: 'unflap holds it until the chart or its values change. Then it changes, as under helm upgrade.',
  remedy: {
    text: 'Set it in the chart’s values, or point the chart at a Secret of your own. If it may change, accept it:',
    snippet: snippetFor('.unflap.yaml', { disable: ['changing-field'] }),
  },
};

export const changingField: Diagnosis = {
  name: 'changing-field',
  ofObject({ application, rendered, origin }) {
    return keysOf(identify(rendered), origin.file)
      .flatMap((key) => fieldsByObject(application).get(key) ?? [])
      .map(({ path, survives }) => ({ path, ...(survives ? KEPT : REGENERATED) }));
  },
};
