import { DIFF_MODES, PREDICTING_MODES } from '../argocd/diff-mode.ts';
import { groupOf } from '../manifest/identity.ts';
import { type Path, stringAt } from '../manifest/path.ts';
import { isFields, type Value } from '../manifest/value.ts';
import type { Schema } from '../schema/model.ts';
import { pathOf } from '../schema/walk.ts';
import type { Draft } from './draft.ts';
import type { Rule } from './rule.ts';

const ARGO_KINDS_WITH_PODS = [
  'Rollout',
  'Experiment',
  'AnalysisTemplate',
  'ClusterAnalysisTemplate',
  'AnalysisRun',
  'Workflow',
  'WorkflowTemplate',
  'ClusterWorkflowTemplate',
  'CronWorkflow',
];
const CONTAINER_KEYS = ['container', 'script', 'containers', 'initContainers', 'ephemeralContainers', 'sidecars'];
/** Free-form settings for someone else's program. */
const OPAQUE_KEYS = ['plugin', 'plugins', 'jsonBody'];

export const emptyEnv: Rule = {
  name: 'empty-env',
  description: 'Drops value: "" from environment variables.',
  reason:
    'The cluster or an operator stores an empty value as no value, and Argo CD shows that as a difference. The variable stays set and empty.',
  mattersIn: (_change, { argoNormalizes, isBuiltIn }) =>
    argoNormalizes ? [] : isBuiltIn ? PREDICTING_MODES : DIFF_MODES,
  apply(draft) {
    const { object } = draft;
    for (const node of draft.emptyValues()) {
      if (node.key === 'value' && node.value === '' && isEnvVar(node.parent.schema)) draft.remove(pathOf(node));
    }
    if (groupOf(object) === 'argoproj.io' && ARGO_KINDS_WITH_PODS.includes(object.kind)) {
      searchContainers(draft, draft.object.spec, ['spec']);
    }
  },
};

function isEnvVar(schema: Schema): boolean {
  if (schema.name) return schema.name === 'EnvVar';
  const fields = schema.fields();
  const value = fields.get('value');
  const isOptionalText = value?.type === 'string' && !value.required && !value.default;
  return isOptionalText && fields.has('name') && fields.has('valueFrom');
}

function dropEmptyValues(draft: Draft, variables: readonly Value[], path: Path): void {
  for (const [index, variable] of variables.entries()) {
    if (stringAt(variable, ['value']) === '') draft.remove([...path, index, 'value']);
  }
}

function searchContainers(draft: Draft, value: Value | undefined, path: Path): void {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) searchContainers(draft, item, [...path, index]);
  } else if (isFields(value)) {
    const holder = String(path.findLast((key) => typeof key === 'string'));
    if (!CONTAINER_KEYS.includes(holder)) {
      for (const key in value) if (!OPAQUE_KEYS.includes(key)) searchContainers(draft, value[key], [...path, key]);
    } else if (Array.isArray(value.env)) dropEmptyValues(draft, value.env, [...path, 'env']);
  }
}
