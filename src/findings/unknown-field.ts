import { configSnippet } from '../config/snippet.ts';
import { maskAt } from '../manifest/mask.ts';
import { NON_BREAKING_SPACE } from '../manifest/slips.ts';
import type { Value } from '../manifest/value.ts';
import { toYaml } from '../manifest/write.ts';
import { nearestField } from '../schema/nearest-field.ts';
import { type Node, type ParentNode, pathOf } from '../schema/walk.ts';
import type { Diagnosis, Remedy } from './diagnosis.ts';
import type { Subject } from './subject.ts';
import { withoutSecret } from './support/remedies.ts';

export const unknownField: Diagnosis = {
  name: 'unknown-field',
  ofField(node, subject) {
    if (node.schema) return undefined;
    const { isClusterNewer, kubeMinor } = subject.application.normalized.catalog;
    const correction = correct(node, subject);
    if (isClusterNewer && !correction && subject.kind.source === 'built-in') {
      return {
        severity: 'notice',
        message: `"${node.key}" is not in Kubernetes 1.${kubeMinor}, the newest that unflap knows.`,
        consequence: 'The field reaches the cluster unchecked.',
        remedy: {
          text: 'If the cluster has this field, upgrade unflap or turn the finding off.',
          snippet: configSnippet(subject.application, { disable: ['unknown-field'] }),
        },
      };
    }
    return {
      severity: 'error',
      message: `${node.parent.schema.name ?? subject.object.kind} has no field "${node.key}" here.`,
      consequence:
        'The setting has no effect. The cluster drops it, so the object stays OutOfSync, and server-side apply fails.',
      remedy: correction ?? {
        text: 'Delete the field, or turn on the rule that drops it. For a custom resource, the CRD must be in the same render.',
        snippet: configSnippet(subject.application, { enable: ['unknown-fields'] }),
      },
    };
  },
};

/** Looks for a misspelling, then for a field that is indented too much or too little. */
function correct(node: Node, { object }: Subject): Remedy | undefined {
  const key = String(node.key);
  // What is inside a list or a map stays as it is, and could be long.
  const value = typeof node.value === 'object' ? null : maskAt(object, pathOf(node), node.value);
  const remedy = (text: string, fields: Value): Remedy => {
    const snippet = toYaml(fields).replace(/ null$/m, '');
    return { text, snippet: value === null || value === node.value ? snippet : withoutSecret(snippet) };
  };

  if (key.includes(NON_BREAKING_SPACE)) {
    return remedy('The line has a non-breaking space (U+00A0). Replace it with a plain one.', { [key.trim()]: value });
  }
  const nearest = nearestField(node);
  if (nearest) return remedy(`Did you mean "${nearest}"?`, { [nearest]: value });

  const outer = structAround(node.parent);
  if (outer.parent?.schema.fields().has(key)) return remedy(`Move it out, beside "${outer.key}".`, { [key]: value });

  const [inner, rival] = [...node.parent.schema.fields()].filter(([, field]) => field.fields().has(key));
  return inner && !rival ? remedy(`Move it under "${inner[0]}".`, { [inner[0]]: { [key]: value } }) : undefined;
}

/** The struct itself, or the list or map that it is an item of. */
function structAround(node: ParentNode): ParentNode {
  return node.parent?.schema.items ? node.parent : node;
}
