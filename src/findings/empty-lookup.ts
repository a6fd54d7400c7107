import { configSnippet } from '../config/snippet.ts';
import { identify } from '../manifest/identity.ts';
import { changingFieldsIn, type EmptyLookup, type Evaluation } from '../rules/evaluation.ts';
import { cached } from '../support/cached.ts';
import { formatLocation } from '../support/errors.ts';
import { groupBy } from '../support/group-by.ts';
import type { Diagnosis, Problem } from './diagnosis.ts';
import { annotate } from './support/remedies.ts';

/** A lookup is listed under the object that it looks for, or else under one that its template renders. */
const lookupsByObject = cached(({ emptyLookups = [], normalized: { manifests } }: Evaluation) =>
  groupBy(emptyLookups, ({ kind, name, template }) => {
    const target = manifests.find(({ rendered }) => rendered.kind === kind && identify(rendered).name === name);
    return (target ?? manifests.find(({ origin }) => origin.file.endsWith(template.file)) ?? manifests[0])?.rendered;
  }),
);

export const emptyLookup: Diagnosis = {
  name: 'empty-lookup',
  ofObject({ application, rendered }) {
    const isGenerated = changingFieldsIn(application, rendered).length > 0;
    return lookupsByObject(application)
      .get(rendered)
      ?.map((lookup) => (lookup.guardsObject && !isGenerated ? guarding(lookup) : plain(lookup, application)));
  },
};

function describe({ kind, name, template }: EmptyLookup): string {
  return `The chart looks up ${name ? `${kind} "${name}"` : `every ${kind}`} in ${formatLocation(template)}, and finds nothing`;
}

function plain(lookup: EmptyLookup, application: Evaluation): Problem {
  return {
    severity: 'notice',
    message: `${describe(lookup)}: Argo CD renders a chart without access to the cluster.`,
    consequence:
      'The chart treats every sync as a first install. If it generates a value instead, unflap keeps that value.',
    remedy: {
      text: "If the chart needs something from that object, give it in the chart's values. To silence this:",
      snippet: configSnippet(application, { disable: ['empty-lookup'] }),
    },
  };
}

function guarding(lookup: EmptyLookup): Problem {
  return {
    severity: 'warning',
    message: `${describe(lookup)}. That lookup decides whether this object is rendered.`,
    consequence:
      'Helm would create the object once. Argo CD applies it on every sync, which overwrites later changes to it.',
    remedy: {
      text: "Turn the object off in the chart's values and create it once by hand, or have a kustomization add this annotation after the first sync:",
      snippet: annotate({ 'argocd.argoproj.io/hook': 'Skip' }),
    },
  };
}
