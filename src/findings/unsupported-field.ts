import { configSnippet } from '../config/snippet.ts';
import { existsIn } from '../schema/model.ts';
import { isInside } from '../schema/walk.ts';
import type { Diagnosis } from './diagnosis.ts';

export const unsupportedField: Diagnosis = {
  name: 'unsupported-field',
  ofField(node, { application }) {
    const { kubeMinor } = application.normalized.catalog;
    if (!node.schema || existsIn(node.schema, kubeMinor)) return undefined;
    if (isInside(node, ({ schema }) => !existsIn(schema, kubeMinor))) return undefined;
    const { since, until } = node.schema;
    const isTooNew = since > kubeMinor;
    return {
      severity: 'error',
      message: isTooNew
        ? `"${node.key}" was added in Kubernetes 1.${since}, which is newer than the cluster.`
        : `"${node.key}" was removed after Kubernetes 1.${until}, and the cluster is newer.`,
      consequence: 'The cluster drops the field, so the object stays OutOfSync, and server-side apply fails.',
      remedy: {
        text: `${isTooNew ? 'Upgrade the cluster, or delete' : 'Delete'} the field. unflap can drop it for you.`,
        snippet: configSnippet(application, { enable: ['unknown-fields'] }),
      },
    };
  },
};
