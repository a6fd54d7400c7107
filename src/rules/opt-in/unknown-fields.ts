import type { KubeObject } from '../../manifest/value.ts';
import { definitionsIn, isCrd } from '../../schema/crd.ts';
import { existsIn } from '../../schema/model.ts';
import { pathOf } from '../../schema/walk.ts';
import { cached } from '../../support/cached.ts';
import type { Rule } from '../rule.ts';

const kindsDefined = cached((objects: readonly KubeObject[]) => new Map(objects.filter(isCrd).flatMap(definitionsIn)));

export const unknownFields: Rule = {
  name: 'unknown-fields',
  description: 'Drops fields that the cluster does not have.',
  reason:
    'The cluster drops this field, so Argo CD shows a difference after every sync. Server-side apply refuses the object.',
  risk: 'It hides a mistake: a misspelled setting is still not applied, and Argo CD no longer says so.',
  apply(draft) {
    const { object, kind, surroundings } = draft;
    const { isClusterNewer, kubeMinor } = surroundings.catalog;
    // The cluster may have fields that our table, or a copy of its CRD, lacks. They must reach it.
    const isSchemaCurrent =
      kind.source === 'built-in' || kindsDefined(surroundings.objects).has(`${object.apiVersion}/${object.kind}`);
    if (isClusterNewer || !isSchemaCurrent) return;
    draft.walk((node) => {
      if (node.schema && existsIn(node.schema, kubeMinor)) return true;
      draft.remove(pathOf(node));
      return false;
    });
  },
};
