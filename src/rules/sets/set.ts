import { customRule, type Rewrite } from '../custom/index.ts';
import type { Rule } from '../rule.ts';

type SetRewrite = Omit<Rewrite, 'match'> & { readonly kind: string | readonly string[] };

/** A ready-made set: custom rules for the kinds of one operator's API group. */
export function readyMade(about: Omit<Rule, 'apply'> & { group: string }, rewrites: readonly SetRewrite[]): Rule {
  return customRule(
    about,
    rewrites.map(({ kind, ...rewrite }) => ({ match: { group: about.group, kind }, ...rewrite })),
  );
}

/** The paths in `fields`, under each of the parents. */
export function under(parents: readonly string[], fields: string): string[] {
  return parents.flatMap((parent) => fields.split(/\s+/).map((field) => `${parent}.${field}`));
}

export const AMOUNTS = 'resources.requests.* resources.limits.*';

export function podQuantities(podSpec: string): string[] {
  return [
    ...under([podSpec, `${podSpec}.containers[*]`, `${podSpec}.initContainers[*]`], AMOUNTS),
    ...under([podSpec], 'overhead.* volumes[*].emptyDir.sizeLimit'),
  ];
}

/** The empty values that charts commonly write into a pod, and that Kubernetes' Go types omit. */
export function podEmptyValues(podSpec: string): string[] {
  const containers = [`${podSpec}.containers[*]`, `${podSpec}.initContainers[*]`];
  return [
    ...under(
      containers,
      `volumeMounts[*].readOnly volumeMounts[*].subPath livenessProbe.initialDelaySeconds
       readinessProbe.initialDelaySeconds startupProbe.initialDelaySeconds args command env envFrom ports
       volumeMounts workingDir stdin tty`,
    ),
    ...under(
      [podSpec],
      'hostNetwork hostPID hostIPC nodeSelector tolerations imagePullSecrets volumes initContainers priorityClassName',
    ),
  ];
}

export function reformattedBy(operator: string): string {
  return `${operator} rewrites this value in its standard form, and Argo CD shows that as a difference. Behaviour does not change.`;
}

export function omittedBy(operator: string): Pick<Rule, 'reason' | 'risk'> {
  return {
    reason: `${operator} writes the object back without this empty value, and Argo CD shows that as a difference. Behaviour does not change.`,
    risk: 'A value that someone puts into one of those fields by hand no longer shows as drift.',
  };
}

/** For a set that writes a CRD's defaults. If the plugin has the CRD, atomic-defaults writes them anyway. */
export const WRITES_DEFAULTS: Pick<Rule, 'reason' | 'risk' | 'mattersIn'> = {
  reason:
    'The cluster adds this default. Server-side apply compares the whole list, so Argo CD sees a difference without it. Behaviour does not change.',
  risk: 'The sync fails if your release of the CRD lacks one of these fields. It is safer to give unflap the CRD.',
  mattersIn: () => ['server-side-apply'],
};
