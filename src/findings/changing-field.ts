import { configSnippet } from '../config/snippet.ts';
import { identify } from '../manifest/identity.ts';
import { type ChangingField, changingFieldsIn } from '../rules/evaluation.ts';
import type { Diagnosis } from './diagnosis.ts';

const NATIVELY = 'Without unflap it changes whenever Argo CD renders, and the Application turns OutOfSync.';

const TEXTS: Record<ChangingField['treatment'], { message: string; withUnflap: string; advice: string }> = {
  kept: {
    message: 'The chart generates a new value here on each render.',
    withUnflap: 'unflap stores the value and keeps it across every edit.',
    advice: 'Back up the store, and run "unflap adopt" before you move a running Application. To silence this:',
  },
  renewed: {
    message: 'The chart puts a random value or the time here on each render.',
    withUnflap: 'unflap changes it only when the rest of the output changes.',
    advice: 'With unflap as the plugin, there is nothing to do. To silence this:',
  },
  checksum: {
    message: 'This is a checksum of a value that the chart generates on each render.',
    withUnflap: 'unflap changes it, and so restarts the pods, only when the content really changes.',
    advice: 'With unflap as the plugin, there is nothing to do. To silence this:',
  },
  sorted: {
    message: "The chart lists a map's keys here, and Helm gives them in a random order.",
    withUnflap: 'unflap always sorts them.',
    advice: 'With unflap as the plugin, there is nothing to do. To silence this:',
  },
};

export const changingField: Diagnosis = {
  name: 'changing-field',
  ofObject({ application, rendered }) {
    const id = identify(rendered);
    const fields = changingFieldsIn(application, rendered);
    const hasGeneratedName = fields.some(({ path }) => path.join() === 'metadata,name');
    const match = { kind: id.kind, ...(!hasGeneratedName && { name: id.name }) };
    const snippet = configSnippet(application, { overrides: [{ match, disable: ['changing-field'] }] });
    return fields.map(({ path, treatment }) => {
      const { message, withUnflap, advice } = TEXTS[treatment];
      return {
        severity: 'notice',
        path,
        message,
        consequence: `${NATIVELY} ${withUnflap}`,
        remedy: { text: advice, snippet },
      };
    });
  },
};
