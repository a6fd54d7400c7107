import type { Diagnosis } from './diagnosis.ts';
import { isInBuiltInGroup } from './support/served.ts';

export const missingSchema: Diagnosis = {
  name: 'missing-schema',
  ofObject({ object, kind }) {
    if (kind.source !== 'none' || isInBuiltInGroup(object)) return undefined;
    return {
      topic: `${object.apiVersion}/${object.kind}`,
      severity: 'notice',
      message: `unflap does not have the CRD for ${object.kind} in ${object.apiVersion}.`,
      consequence: 'The fields of this kind are not checked, and its nulls and defaults can still flap.',
      remedy: {
        text: 'Save the cluster’s CRDs in a file, and pass it with --crds. For the plugin, list it under "crds" in .unflap.yaml or put it in UNFLAP_CRD_DIR.',
        snippet: 'kubectl get crd -o json | unflap schemas > crds.json\n',
      },
    };
  },
};
