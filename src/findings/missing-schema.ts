import type { Diagnosis } from './diagnosis.ts';
import { isInBuiltInGroup } from './support/served.ts';

export const missingSchema: Diagnosis = {
  name: 'missing-schema',
  ofObject({ object, kind }) {
    if (kind.source !== 'none' || isInBuiltInGroup(object)) return undefined;
    return {
      topic: `${object.apiVersion}/${object.kind}`,
      severity: 'notice',
      message: `No schema is at hand for ${object.kind} in ${object.apiVersion}.`,
      consequence: 'The fields of this kind are not checked, and its nulls and defaults can still flap.',
      remedy: {
        text: 'Save the cluster’s CRDs in the repository, and name the file in .unflap.yaml as "crds: [/crds.json]".',
        snippet: 'kubectl get crd -o json | unflap schemas > crds.json\n',
      },
    };
  },
};
