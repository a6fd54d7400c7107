import type { FindingName } from '../../src/config/finding-names.ts';
import type { Application } from '../../src/findings/subject.ts';
import { objectsIn } from '../support/cases.ts';
import {
  annotated,
  application,
  type Context,
  configMap,
  deployment,
  type Loose,
  object,
  secret,
  service,
  widget,
  widgetCrd,
} from './objects.ts';
import { workflowExamples } from './workflow-examples.ts';

export interface Examples {
  /** Each gives one finding, whose path, message or remedy holds the text. */
  fires: Record<string, [Application[], text: string]>;
  misses: Record<string, Application[]>;
}

const app = (objects: Loose | Loose[], context?: Context) => [application([objects].flat(), context)];
const container = (fields: Loose, context?: Context) => app(deployment({ container: fields }), context);
const pod = (fields: Loose, context?: Context) => app(deployment({ pod: fields }), context);
const value = (text: unknown) => container({ env: [{ name: 'A', value: text }] });
const syncOption = (option: string) => annotated({ 'argocd.argoproj.io/sync-options': option });
const appOption = (option: string) => ({ spec: { syncPolicy: { syncOptions: [option] } } });
const ignoring = (entry: Loose) => ({ spec: { ignoreDifferences: [entry] } });

const emptyMap = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n';
const sized = { properties: { size: { type: 'integer' } } };
const keyedEnv = {
  properties: { env: { type: 'array', 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] } },
};
const large = { data: { file: 'x'.repeat(270_000) } };
const largeSchema = { description: 'x'.repeat(270_000) };
const twice = (item: Loose) => [item, item];
const scaled = (metadata?: Loose) => deployment({ spec: { replicas: 2 }, metadata });
const hpa = (name = 'web', metadata?: Loose) =>
  object('autoscaling/v2', 'HorizontalPodAutoscaler', 'hpa', {
    metadata,
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name } },
  });
const job = (spec: Loose, rest?: Loose) => object('batch/v1', 'Job', 'migrate', { spec, ...rest });
const role = (rest: Loose) => object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'view', rest);
const aggregationRule = { clusterRoleSelectors: [{ matchLabels: { to: 'view' } }] };
const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
const webhook = (name: string, failurePolicy: string, context?: Context) =>
  app(
    object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'istiod', {
      webhooks: [{ name, failurePolicy }],
    }),
    context,
  );
const inTwo = (item: Loose, first: Context, second: Context) => [
  ...app(item, { name: 'one', ...first }),
  ...app(item, { name: 'two', ...second }),
];
const changing = (name: string, path: string[], treatment: string) =>
  app(secret({}), {
    changingFields: [{ object: { group: '', kind: 'Secret', name }, origin: { file: '0.yaml' }, path, treatment }],
  });

const lookingUp = (guardsObject: boolean) =>
  app(secret({}), {
    emptyLookups: [
      { kind: 'Secret', namespace: '', name: 'login', template: { file: 'templates/a.yaml', line: 3 }, guardsObject },
    ],
  });

export const examples: Record<FindingName, Examples> = {
  'unknown-field': {
    fires: {
      'a misspelling': [
        container({ securityContext: { redOnlyRootFilesystem: true } }),
        'readOnlyRootFilesystem: true',
      ],
      'the wrong case': [pod({ hostnetwork: true }), 'hostNetwork: true'],
      'too little indentation': [container({ runAsUser: 1 }), 'Move it under "securityContext"'],
      'too much indentation': [container({ nodeSelector: { a: 'b' } }), 'Move it out, beside "containers"'],
      'nothing near': [pod({ colour: 'red' }), 'unknown-fields'],
      'a custom resource': [app([widgetCrd(sized), widget({ sise: 1 })]), 'size: 1'],
      'a cluster newer than the table, as a notice': [pod({ colour: 'red' }, { kubeVersion: '1.99' }), 'notice'],
    },
    misses: {
      'the right spelling': container({ securityContext: { readOnlyRootFilesystem: true } }),
      'a null, which a rule drops': pod({ colour: null }),
      'a CRD that keeps unknown fields': app([
        widgetCrd({ 'x-kubernetes-preserve-unknown-fields': true }),
        widget({ sise: 1 }),
      ]),
      'an encrypted document': app(secret({ sops: { mac: 'ENC[x]' } })),
      'a Helm test, which Argo CD never applies': app(configMap({ dta: {}, ...annotated({ 'helm.sh/hook': 'test' }) })),
    },
  },
  'unsupported-field': {
    fires: {
      'a field newer than the cluster, once': [
        pod({ securityContext: { appArmorProfile: { type: 'RuntimeDefault' } } }, { kubeVersion: '1.29' }),
        'was added in Kubernetes 1.30',
      ],
    },
    misses: {
      'the release that added it': pod(
        { securityContext: { appArmorProfile: { type: 'RuntimeDefault' } } },
        { kubeVersion: '1.30' },
      ),
    },
  },
  'wrong-type': {
    fires: {
      'a number in an env value': [value(8080), 'value: "8080"'],
      'a boolean in an env value': [value(true), 'value: "true"'],
      'a quoted integer': [app(deployment({ spec: { replicas: '3' } })), 'replicas: 3'],
      'a quoted file mode': [
        app(deployment({ pod: { volumes: [{ name: 'a', secret: { defaultMode: '0644' } }] } })),
        'defaultMode: 420',
      ],
      'a map for a list': [container({ env: { A: 'a' } }), 'env: []'],
      'a string for a list': [container({ command: 'run' }), '- run'],
      'a quantity in the wrong unit': [container({ resources: { limits: { memory: '512MB' } } }), 'not a quantity'],
      'plain text in a Secret’s data': [app(secret({ data: { password: 'not base64' } })), 'stringData'],
      'a custom resource': [app([widgetCrd(sized), widget({ size: 1.5 })]), 'Expected an integer'],
    },
    misses: {
      'a quoted number': value('8080'),
      'a port by name or number': app(service({ port: 1, targetPort: 'http' }, { port: 2, targetPort: 80 })),
      'quantities of every form': container({ resources: { limits: { cpu: 0.5, memory: '1e3', 'a/b': '100E' } } }),
      'base64 over several lines': app(secret({ data: { password: 'YWJj\nZA==\n' } })),
      'a 64-bit integer': pod({ activeDeadlineSeconds: 2n ** 62n }),
    },
  },
  'null-in-map': {
    fires: {
      'a selector': [pod({ nodeSelector: { pool: null } }), 'pool: ""'],
      'a custom resource’s labels': [app(widget({}, { labels: { team: null } })), 'metadata.labels.team'],
    },
    misses: {
      'an empty value': pod({ nodeSelector: { pool: '' } }),
      'a null map': pod({ nodeSelector: null }),
      'a ConfigMap’s data, which a rule fills': app(configMap({ data: { banner: null } })),
    },
  },
  'duplicate-env-name': {
    fires: { 'one name twice': [container({ env: twice({ name: 'A', value: 'a' }) }), 'env[1]'] },
    misses: {
      'one name in two containers': pod({
        containers: ['a', 'b'].map((name) => ({ name, env: [{ name: 'A', value: 'a' }] })),
      }),
      'the opt-in rule': container({ env: twice({ name: 'A', value: 'a' }) }, { enable: ['duplicate-env'] }),
    },
  },
  'duplicate-port': {
    fires: {
      'TCP, stated and by default': [
        container({ ports: [{ containerPort: 80 }, { containerPort: 80, protocol: 'TCP' }] }),
        'containerPort 80',
      ],
      'one name twice': [app(service({ name: 'a', port: 1 }, { name: 'a', port: 2 })), 'name "a"'],
    },
    misses: { 'TCP and UDP': app(service({ name: 'a', port: 53 }, { name: 'b', port: 53, protocol: 'UDP' })) },
  },
  'duplicate-item': {
    fires: {
      'a CRD’s keyed list': [app([widgetCrd(keyedEnv), widget({ env: twice({ name: 'A' }) })]), 'spec.env[1]'],
      'one mount path twice': [container({ volumeMounts: twice({ name: 'a', mountPath: '/a' }) }), '"/a"'],
    },
    misses: {
      'one volume at two paths': container({
        volumeMounts: ['/a', '/b'].map((mountPath) => ({ name: 'a', mountPath })),
      }),
      'a list without keys': pod({ tolerations: twice({ key: 'a' }) }),
    },
  },
  'duplicate-resource': {
    fires: {
      'one object twice': [app(twice(configMap())), '0.yaml'],
      'the destination namespace, stated and not': [
        app([configMap(), configMap({ metadata: { namespace: 'shop' } })], { namespace: 'shop' }),
        'settings',
      ],
      'a cluster-scoped kind with stray namespaces': [
        app(['a', 'b'].map((namespace) => role({ metadata: { namespace } }))),
        'ClusterRole',
      ],
      'two sources of one Application': [inTwo(configMap(), {}, { name: 'one' }), 'unflap/disable'],
    },
    misses: {
      'two namespaces': app(['a', 'b'].map((namespace) => configMap({ metadata: { namespace } }))),
      'generated names': app(twice(configMap({ metadata: { name: '', generateName: 'a-' } }))),
      'one kind in two groups': app([service(), object('serving.knative.dev/v1', 'Service', 'web')]),
    },
  },
  'missing-separator': {
    fires: { 'two objects in one document': [app(objectsIn(emptyMap + emptyMap)), '---'] },
    misses: {
      'one key twice': app(objectsIn(`${emptyMap}kind: ConfigMap\n`)),
      'objects inside a text': app(objectsIn(`${emptyMap}data:\n  a: "\n${emptyMap}"\n`)),
    },
  },
  'shared-resource': {
    fires: {
      'two without a name': [[...app(configMap()), ...app(configMap())], '0.yaml'],
      'one namespace': [inTwo(configMap(), { namespace: 'a' }, { namespace: 'a' }), 'Application one'],
      'a cluster-scoped kind': [inTwo(role({}), { namespace: 'a' }, { namespace: 'b' }), 'Application one'],
    },
    misses: {
      'two destination namespaces': inTwo(configMap(), { namespace: 'a' }, { namespace: 'b' }),
      'two clusters': inTwo(role({}), { cluster: 'east' }, { cluster: 'west' }),
    },
  },
  'replicas-with-autoscaler': {
    fires: {
      'an HPA': [app([scaled(), hpa()]), '/spec/replicas'],
      'a ScaledObject': [
        app([
          scaled(),
          object('keda.sh/v1alpha1', 'ScaledObject', 'keda', { spec: { scaleTargetRef: { name: 'web' } } }),
        ]),
        'ScaledObject keda',
      ],
      'an HPA in another Application': [[...app(scaled(), { name: 'one' }), ...app(hpa(), { name: 'two' })], 'hpa'],
      'ignoreDifferences for another field': [
        app([scaled(), hpa()], ignoring({ group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/rep'] })),
        'hpa',
      ],
    },
    misses: {
      'no replicas': app([deployment(), hpa()]),
      'another workload': app([scaled(), hpa('api')]),
      'another namespace': app([scaled(), hpa('web', { namespace: 'b' })], { namespace: 'a' }),
      'ignoreDifferences for its manager': app(
        [scaled(), hpa()],
        ignoring({ group: '*', kind: '*', managedFieldsManagers: ['kube-controller-manager'] }),
      ),
    },
  },
  'empty-secret': {
    fires: { 'data: {}': [app(secret({ data: {} })), '/data'] },
    misses: {
      'no data': app(secret({})),
      'stringData beside it': app(secret({ data: {}, stringData: { a: 'b' } })),
      'a hook': app(secret({ data: {}, ...annotated({ 'helm.sh/hook': 'pre-install' }) })),
      'server-side apply': app(secret({ data: {} }), appOption('ServerSideApply=true')),
    },
  },
  'job-ttl': {
    fires: { 'a TTL of zero': [app(job({ ttlSecondsAfterFinished: 0 })), 'hook: Sync'] },
    misses: {
      'no TTL': app(job({})),
      'a hook': app(job({ ttlSecondsAfterFinished: 0 }, annotated({ 'helm.sh/hook': 'post-install,post-upgrade' }))),
      'a CronJob': app(
        object('batch/v1', 'CronJob', 'a', { spec: { jobTemplate: { spec: { ttlSecondsAfterFinished: 0 } } } }),
      ),
    },
  },
  'aggregated-rules': {
    fires: { 'rules of its own': [app(role({ aggregationRule, rules })), 'to: view'] },
    misses: { 'empty rules': app(role({ aggregationRule, rules: [] })), 'a plain role': app(role({ rules })) },
  },
  'istio-failure-policy': {
    fires: {
      'a revision’s webhook': [
        webhook('rev.validation.istio.io', 'Ignore'),
        'select(.name == "rev.validation.istio.io").failurePolicy',
      ],
    },
    misses: {
      Fail: webhook('validation.istio.io', 'Fail'),
      'another webhook': webhook('validation.example.com', 'Ignore'),
      'a jq expression that ignores it': webhook(
        'validation.istio.io',
        'Ignore',
        ignoring({ group: '*', kind: '*', jqPathExpressions: ['.webhooks[]?.failurePolicy'] }),
      ),
    },
  },
  'too-large': {
    fires: {
      'a ConfigMap, keeping its other options': [
        app(configMap({ ...large, ...syncOption('Prune=false') })),
        'Prune=false,ServerSideApply=true',
      ],
      'a CRD that opts out': [
        app(widgetCrd(largeSchema, syncOption('ServerSideApply=false').metadata), appOption('ServerSideApply=true')),
        'opts out',
      ],
    },
    misses: {
      'just under the limit': app(configMap({ data: { file: 'x'.repeat(261_000) } })),
      'a CRD, which a rule settles': app(widgetCrd(largeSchema)),
      Replace: app(configMap({ ...large, ...syncOption('Replace=true') })),
      'an Application with server-side apply': app(configMap(large), appOption('ServerSideApply=true')),
    },
  },
  'changing-field': {
    fires: {
      'a password': [changing('login', ['data', 'a'], 'kept'), 'generates a new value'],
      'a generated name': [changing('login', ['metadata', 'name'], 'renewed'), 'a random value or the time'],
    },
    misses: { 'another object': changing('other', ['data', 'a'], 'kept') },
  },
  'empty-lookup': {
    fires: {
      'a lookup': [lookingUp(false), 'in templates/a.yaml:3, and finds nothing'],
      'one that guards its object': [lookingUp(true), 'decides whether this object is rendered'],
    },
    misses: { 'a chart without one': app(secret({}), { emptyLookups: [] }) },
  },
  'unserved-kind': {
    fires: {
      'a group that is not listed': [app(widget(), { apiVersions: ['v1'] }), 'SkipDryRunOnMissingResource'],
      'a kind that is not listed': [
        app(widget(), { apiVersions: ['example.com/v1', 'example.com/v1/Gadget'] }),
        'Widget',
      ],
      'a built-in kind that is not listed': [app(hpa(), { apiVersions: ['v1', 'autoscaling/v1'] }), 'autoscaling/v1'],
      'a removed version': [app(object('extensions/v1beta1', 'Ingress', 'a')), 'networking.k8s.io/v1'],
      'a misspelled kind': [app(object('apps/v1', 'Deploymnet', 'a')), 'kind: Deployment'],
      'a version that its CRD lacks': [
        app([widgetCrd(), { ...widget(), apiVersion: 'example.com/v2' }]),
        'example.com/v1',
      ],
    },
    misses: {
      'no list': app(widget()),
      'a listed group': app(widget(), { apiVersions: ['example.com/v1'] }),
      'a list of additions only': app(deployment(), { apiVersions: ['example.com/v1'] }),
      'its CRD in the same sync': app([widgetCrd(), widget()], { apiVersions: ['v1', 'apiextensions.k8s.io/v1'] }),
      'a cluster older than the table': app(object('extensions/v1beta1', 'Ingress', 'a'), { kubeVersion: '1.20' }),
    },
  },
  'missing-schema': {
    fires: { 'once for a kind': [app([widget(), widget({}, { name: 'two' })]), 'unflap schemas'] },
    misses: {
      'its CRD from elsewhere': app(widget(), { crds: [widgetCrd() as never] }),
      'a bundled schema': app(object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'a')),
    },
  },
  ...workflowExamples,
};
