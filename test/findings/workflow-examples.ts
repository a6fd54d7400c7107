import type { findingGroups } from '../../src/config/finding-names.ts';
import type { Examples } from './examples.ts';
import { application, type Context, deployment, type Loose, object } from './objects.ts';

const PUBLIC = 'quay.io/argoproj/workflow-controller';
const PRIVATE = 'registry.example.com:5000/argo/workflow-controller:v3.5.0@sha256:0a';
const RBAC = 'rbac.authorization.k8s.io/v1';

/** An installation in a namespace of its own. `settings` is its ConfigMap's data. */
function install(
  { namespace = 'argo', settings = {}, others = [], spec, ...container }: Loose = {},
  context?: Context,
) {
  const controller = deployment({
    container: { image: `${PUBLIC}:v3.5.0`, ...container },
    pod: { serviceAccountName: 'argo' },
    spec,
  });
  const configMap = object('v1', 'ConfigMap', 'workflow-controller-configmap', { data: settings });
  return [application([controller, configMap, ...others], { name: namespace, namespace, ...context })];
}

const pair = (first: Loose, second: Loose) => [...install(first), ...install({ namespace: 'team', ...second })];
const namespaced = { args: ['--namespaced'] };
const hooks = { workflowDefaults: 'spec:\n  hooks:\n    exit: {template: notify}\n' };

const leases = { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['create', 'get', 'update'] };
const binding = (kind: string, name: string) =>
  object(RBAC, 'RoleBinding', name, {
    roleRef: { kind, name },
    subjects: [{ kind: 'ServiceAccount', name: 'argo', namespace: 'argo' }],
  });
const granting = (rule: Loose, kind = 'Role') => ({
  others: [object(RBAC, kind, 'argo', { rules: [rule] }), binding(kind, 'argo')],
});
const noLeases = granting({ ...leases, resources: ['pods'] });

const FIRST = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{workflow.name}}\n';
const JSON_OBJECT = '{"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": {{inputs.parameters.a}}}}';
const workflow = (spec: Loose, kind = 'Workflow') => [
  application([object('argoproj.io/v1alpha1', kind, 'a', { spec })]),
];
const template = (action: string, manifest: string) => ({ name: 'make', resource: { action, manifest } });
const resource = (action: string, manifest: string) => workflow({ templates: [template(action, manifest)] });

export const workflowExamples: Record<(typeof findingGroups)['argo-workflows'][number], Examples> = {
  'overlapping-controllers': {
    fires: {
      'two for the whole cluster': [pair({}, {}), 'every namespace'],
      'one for the whole cluster': [pair({}, namespaced), 'the namespace team'],
      'one managed namespace': [
        pair({ args: ['--namespaced', '--managed-namespace', 'team'] }, namespaced),
        'the namespace team',
      ],
      '--managed-namespace without --namespaced': [pair({ args: ['--managed-namespace=a'] }, namespaced), 'team'],
      'one instanceID, in both forms of ConfigMap': [
        pair({ settings: { instanceID: 'a' } }, { settings: { config: 'instanceID: a\n' } }),
        'the same instanceID',
      ],
    },
    misses: {
      'both namespaced': pair(namespaced, namespaced),
      'namespaced through the environment': pair(namespaced, { env: [{ name: 'ARGO_NAMESPACED', value: 'true' }] }),
      'limited by the ConfigMap': pair({ settings: { namespace: 'a' } }, namespaced),
      'different instanceIDs': pair({}, { settings: { instanceID: 'b' } }),
      'one scaled to zero': pair({}, { spec: { replicas: 0 } }),
      'two clusters': [...install({}, { cluster: 'east' }), ...install({ namespace: 'team' }, { cluster: 'west' })],
    },
  },
  'public-executor-image': {
    fires: {
      'the built-in default': [install({ image: PRIVATE }), '=registry.example.com:5000/argo/argoexec:v3.5.0"'],
      'the chart’s default': [
        install({ image: PRIVATE, args: ['--executor-image', 'quay.io/argoproj/argoexec:v3.5.0'] }),
        'argoexec:v3.5.0',
      ],
    },
    misses: {
      'both public': install(),
      'Docker Hub': install({ image: 'argoproj/workflow-controller:v2.12.0' }),
      'a mirror in the flag': install({ image: PRIVATE, args: ['--executor-image=example.com/argoproj/argoexec'] }),
      'a mirror in the ConfigMap': install({ image: PRIVATE, settings: { executor: 'image: example.com/argoexec\n' } }),
    },
  },
  'overridden-executor-image': {
    fires: {
      'two images': [install({ args: ['--executor-image', 'a:1'], settings: { executor: 'image: b:1\n' } }), '=b:1'],
    },
    misses: {
      'one image': install({ args: ['--executor-image', 'a:1'], settings: { executor: 'image: a:1\n' } }),
      'one image, through a variable': install({
        args: ['--executor-image=$(IMAGE)'],
        env: [{ name: 'IMAGE', value: 'a:1' }],
        settings: { executor: 'image: a:1\n' },
      }),
      'another ConfigMap': install({
        args: ['--executor-image=a:1', '--configmap=other'],
        settings: { executor: 'image: b:1\n' },
      }),
    },
  },
  'default-hooks': {
    fires: { 'v3.4.8': [install({ image: `${PUBLIC}:v3.4.8`, settings: hooks }), `${PUBLIC}:v3.4.11`] },
    misses: {
      'v3.4.9': install({ image: `${PUBLIC}:v3.4.9`, settings: hooks }),
      'v3.4.11': install({ image: `${PUBLIC}:v3.4.11`, settings: hooks }),
      latest: install({ image: `${PUBLIC}:latest`, settings: hooks }),
      onExit: install({ image: `${PUBLIC}:v3.4.8`, settings: { workflowDefaults: 'spec:\n  onExit: notify\n' } }),
      'settings that are not YAML': install({ image: `${PUBLIC}:v3.4.8`, settings: { workflowDefaults: '{' } }),
    },
  },
  'multi-object-manifest': {
    fires: {
      'YAML documents': [resource('create', `${FIRST}---\n${FIRST}`), '2 objects'],
      'concatenated JSON': [resource('apply', JSON_OBJECT.repeat(3)), '3 objects'],
      'an inline template in a CronWorkflow': [
        workflow(
          { workflowSpec: { templates: [{ steps: [[{ inline: template('get', `${FIRST}---\n${FIRST}`) }]] }] } },
          'CronWorkflow',
        ),
        'steps[0][0].inline.resource.manifest',
      ],
    },
    misses: {
      delete: resource('delete', `${FIRST}---\n${FIRST}`),
      'separators around one object': resource('create', `---\n${FIRST}---\n# the end\n`),
      'documents inside a value': resource('create', `${FIRST}data:\n  a: |\n    kind: A\n    ---\n    kind: B\n`),
    },
  },
  'leader-election': {
    fires: {
      'no coordination.k8s.io': [install({}, { apiVersions: ['v1', 'apps/v1'] }), 'LEADER_ELECTION_DISABLE'],
      'no leases in its Role': [install(noLeases), 'may not create, get, update'],
      'a verb missing': [install(granting({ ...leases, verbs: ['get', 'create'] })), 'may not update'],
    },
    misses: {
      'leases in its Role': install(granting(leases), { apiVersions: ['v1', 'coordination.k8s.io/v1'] }),
      'wildcards in a ClusterRole': install(
        granting({ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }, 'ClusterRole'),
      ),
      'turned off': install({ ...noLeases, env: [{ name: 'LEADER_ELECTION_DISABLE', value: 'true' }] }),
      v2: install({ ...noLeases, image: `${PUBLIC}:v2.12.13` }),
      'RBAC that is kept elsewhere': install(),
      'a role that is not at hand': install({ others: [...noLeases.others, binding('ClusterRole', 'admin')] }),
    },
  },
};
