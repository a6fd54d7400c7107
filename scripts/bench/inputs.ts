import type { KubeObject, Value } from '../../src/manifest/value.ts';
import { writeObjects } from '../../src/manifest/write.ts';

// Stand-ins for real renders, whose bulk is the descriptions in large CRDs.

const SENTENCE = 'The controller reads this field when it reconciles the resource, and reports it in the status.\n';

function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

function openApi(depth: number): Value {
  if (depth === 0) return { description: SENTENCE.repeat(2), type: 'string' };
  const properties = Object.fromEntries(times(8, (index) => [`field${index}`, openApi(depth - 1)]));
  return { description: SENTENCE, type: 'object', required: ['field0'], properties };
}

function crd(index: number): KubeObject {
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: openApi(3) } }];
  const names = { kind: `Widget${index}`, plural: `widgets${index}` };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${names.plural}.example.com` },
    spec: { group: 'example.com', scope: 'Namespaced', preserveUnknownFields: false, names, versions },
  };
}

function deployment(index: number, variables = 20): KubeObject {
  const labels = { app: `web-${index}` };
  const container = {
    name: 'web',
    image: 'example.com/web:1',
    env: times(variables, (at) => ({ name: `SETTING_${at}`, value: at % 5 ? `value-${at}` : '' })),
    resources: { requests: { cpu: 0.5, memory: '1024Mi' } },
    volumeMounts: null,
  };
  const template = { metadata: { labels }, spec: { containers: [container] } };
  const spec = { selector: { matchLabels: labels }, template };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: labels.app }, spec };
}

function repeatTo(bytes: number, make: (index: number) => KubeObject): string {
  return writeObjects(times(Math.round(bytes / writeObjects([make(0)], 'yaml').length), make), 'yaml');
}

export function manifestsOf(bytes: number): string {
  return bytes < 1e6 ? repeatTo(bytes, deployment) : repeatTo(0.9 * bytes, crd) + repeatTo(0.1 * bytes, deployment);
}

export function manyObjects(count: number): string {
  return writeObjects(
    times(count, (index) => deployment(index)),
    'yaml',
  );
}

export function oneObject(variables: number): string {
  return writeObjects([deployment(0, variables)], 'yaml');
}

const GENERATED_SECRET = `{{- $old := lookup "v1" "Secret" .Release.Namespace .Release.Name }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
data:
  password: {{ dig "data" "password" (randAlphaNum 24 | b64enc) $old }}
`;

export function chartFiles(bytes: number, generates: boolean): Record<string, string> {
  return {
    'Chart.yaml': 'apiVersion: v2\nname: bench\nversion: 1.0.0\n',
    'templates/secret.yaml': generates ? GENERATED_SECRET : '',
    // Helm refuses a file past 5 MiB.
    ...Object.fromEntries(
      manifestsOf(bytes)
        .split('---\n')
        .map((text, index) => [
          `${text.includes('CustomResourceDefinition') ? 'crds' : 'templates'}/${index}.yaml`,
          text,
        ]),
    ),
  };
}
