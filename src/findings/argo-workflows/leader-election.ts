import isOlder from 'semver/functions/lt.js';
import { listAt, stringAt, valueAt } from '../../manifest/path.ts';
import type { Value } from '../../manifest/value.ts';
import { toYaml } from '../../manifest/write.ts';
import type { Diagnosis, Problem } from '../diagnosis.ts';
import type { Subject } from '../subject.ts';
import { isListed } from '../support/served.ts';
import { type Controller, controllerOf, isUnresolved } from './controller.ts';

const RBAC = 'rbac.authorization.k8s.io';
const LEASES = { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['create', 'get', 'update'] };
const SWITCH = 'LEADER_ELECTION_DISABLE';

export const leaderElection: Diagnosis = {
  name: 'leader-election',
  ofObject(subject) {
    const controller = controllerOf(subject);
    if (!controller || !electsLeader(controller)) return undefined;
    const problem = {
      path: controller.path,
      severity: 'error',
      consequence: 'The controller never becomes the leader, so no Workflow starts.',
    } satisfies Partial<Problem>;

    if (isListed(subject.application, { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' }) === false) {
      return {
        ...problem,
        message: 'Leader election needs coordination.k8s.io/v1, which the cluster does not serve.',
        remedy: {
          text: 'Run one replica, and turn leader election off in its env.',
          snippet: toYaml([{ name: SWITCH, value: 'true' }]),
        },
      };
    }
    const account = serviceAccountOf(subject);
    const rules = rulesBoundTo(account, controller);
    const missing = LEASES.verbs.filter((verb) => rules && !rules.some((rule) => allows(rule, verb)));
    if (missing.length === 0) return undefined;
    return {
      ...problem,
      message: `The service account "${account}" may not ${missing.join(', ')} leases, which leader election needs.`,
      remedy: { text: 'Add this to the rules of its Role.', snippet: toYaml([LEASES]) },
    };
  },
};

function electsLeader({ version, variable, subject, path }: Controller): boolean {
  if (version && isOlder(version, '3.0.0')) return false;
  const isOff = variable(SWITCH);
  if (isOff === undefined) return listAt(subject.object, [...path, 'envFrom']).length === 0;
  return isOff !== 'true' && !isUnresolved(isOff);
}

function serviceAccountOf({ object }: Subject): string {
  const pod = valueAt(object, ['spec', 'template', 'spec']);
  return stringAt(pod, ['serviceAccountName']) || stringAt(pod, ['serviceAccount']) || 'default';
}

/** The account's RBAC rules. Undefined if some of them may be defined outside the checked objects. */
function rulesBoundTo(account: string, { subject: { cluster }, namespace }: Controller): Value[] | undefined {
  // A missing namespace matches any namespace.
  const isHome = (other: string | undefined): boolean => !other || !namespace || other === namespace;
  const groups = ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${namespace}`];
  const isAccount = (member: Value): boolean => {
    const [kind, name = '', home] = ['kind', 'name', 'namespace'].map((key) => stringAt(member, [key]));
    if (kind === 'ServiceAccount') return name === account && isHome(home);
    return [...groups, `system:serviceaccount:${namespace}:${account}`].includes(name);
  };

  const bindings = [...cluster.ofKind(`RoleBinding.${RBAC}`), ...cluster.ofKind(`ClusterRoleBinding.${RBAC}`)].filter(
    ({ object }) => listAt(object, ['subjects']).some(isAccount),
  );
  const roles = bindings.filter((binding) => isHome(binding.namespace)).map(roleOf);
  if (bindings.length === 0 || roles.some((role) => !role || role.object.aggregationRule)) return undefined;
  return roles.flatMap((role) => listAt(role?.object, ['rules']));
}

function roleOf({ object, cluster, namespace }: Subject): Subject | undefined {
  const [kind, name = ''] = ['kind', 'name'].map((key) => stringAt(object, ['roleRef', key]));
  return cluster.named(`${kind}.${RBAC}`, kind === 'Role' ? namespace : '', name).at(-1);
}

function allows(rule: Value, verb: string): boolean {
  const has = (key: string, wanted: string): boolean =>
    listAt(rule, [key]).some((item) => item === '*' || item === wanted);
  // A request to create has no name yet for resourceNames to match.
  const isByName = verb === 'create' && listAt(rule, ['resourceNames']).length > 0;
  return has('apiGroups', 'coordination.k8s.io') && has('resources', 'leases') && has('verbs', verb) && !isByName;
}
