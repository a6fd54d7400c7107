import { readDocuments } from '../../manifest/documents.ts';
import { listAt, type Match, type Path, stringAt, valueAt } from '../../manifest/path.ts';
import { isFields, type Value } from '../../manifest/value.ts';
import { toYaml } from '../../manifest/write.ts';
import { UnflapError } from '../../support/errors.ts';
import type { Diagnosis } from '../diagnosis.ts';

const KINDS = /^(?:Workflow|WorkflowTemplate|ClusterWorkflowTemplate|CronWorkflow|Sensor)\.argoproj\.io$/;
const SINGLE_OBJECT_ACTIONS = ['get', 'create', 'apply', 'replace', 'patch'];

export const multiObjectManifest: Diagnosis = {
  name: 'multi-object-manifest',
  ofObject({ object, groupKind }) {
    if (!KINDS.test(groupKind)) return undefined;
    return resourceTemplates(object.spec, ['spec']).flatMap(({ path, value: template }) => {
      const action = stringAt(template, ['resource', 'action']) ?? '';
      const count = countObjects(stringAt(template, ['resource', 'manifest']) ?? '');
      if (count < 2 || !SINGLE_OBJECT_ACTIONS.includes(action)) return [];
      const name = stringAt(template, ['name']) ?? action;
      const steps = Array.from({ length: count }, (_, index) => `${name}-${index + 1}`);
      return {
        path: [...path, 'resource', 'manifest'],
        severity: 'error',
        message: `The manifest holds ${count} objects, and the action "${action}" takes one.`,
        consequence: valueAt(template, ['resource', 'setOwnerReference'])
          ? 'With setOwnerReference, every object but the first is dropped, or the step fails.'
          : 'The step fails at run time, when the executor reads the result.',
        remedy: {
          text: 'Give each object a resource template of its own, and run them as steps.',
          snippet: toYaml([{ name, steps: steps.map((step) => [{ name: step, template: step }]) }]),
        },
      };
    });
  },
};

/** At any depth, since a step or a task can hold its template inline. */
function resourceTemplates(value: Value | undefined, path: Path): Match[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => resourceTemplates(item, [...path, index]));
  if (!isFields(value)) return [];
  if (stringAt(value, ['resource', 'manifest'])) return [{ path, value }];
  return Object.entries(value).flatMap(([key, item]) => resourceTemplates(item, [...path, key]));
}

function countObjects(manifest: string): number {
  // Until Argo Workflows fills in its {{placeholders}}, a manifest need not parse.
  const documents = manifest.replace(/\{\{[^{}]*\}\}/g, '0').split(/^---.*$/m);
  return documents.reduce((sum, document) => sum + countInDocument(document), 0);
}

function countInDocument(text: string): number {
  try {
    const objects = readDocuments(text, 'manifest').filter(({ value }) => stringAt(value, ['kind']));
    return objects.reduce((sum, { value }) => sum + (listAt(value, ['items']).length || 1), 0);
  } catch (error) {
    if (error instanceof UnflapError) return /^kind:/m.test(text) ? 1 : 0;
    throw error;
  }
}
