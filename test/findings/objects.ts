import type { FindingName } from '../../src/config/finding-names.ts';
import { check } from '../../src/findings/check.ts';
import type { Application } from '../../src/findings/subject.ts';
import { type NormalizeOptions, normalize } from '../../src/rules/normalize.ts';

// biome-ignore lint/suspicious/noExplicitAny: tests build objects of every shape, wrong ones too
export type Loose = Record<string, any>;
export type Context = Partial<Application> & NormalizeOptions;

export const object = (apiVersion: string, kind: string, name: string, rest: Loose = {}): Loose => ({
  apiVersion,
  kind,
  ...rest,
  metadata: { name, ...rest.metadata },
});

export const secret = (rest: Loose) => object('v1', 'Secret', 'login', rest);
export const configMap = (rest: Loose = {}) => object('v1', 'ConfigMap', 'settings', rest);
export const service = (...ports: Loose[]) => object('v1', 'Service', 'web', { spec: { ports } });
export const annotated = (annotations: Loose) => ({ metadata: { annotations } });

export const deployment = ({ container, pod, spec, metadata }: Loose = {}) =>
  object('apps/v1', 'Deployment', 'web', {
    metadata,
    spec: {
      selector: { matchLabels: { app: 'web' } },
      template: {
        metadata: { labels: { app: 'web' } },
        spec: { containers: [{ name: 'web', image: 'example.com/web:1', ...container }], ...pod },
      },
      ...spec,
    },
  });

export const widgetCrd = (spec: Loose = {}, metadata: Loose = {}) =>
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.com', {
    metadata,
    spec: {
      group: 'example.com',
      names: { kind: 'Widget', plural: 'widgets' },
      scope: 'Namespaced',
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', ...spec } } } },
        },
      ],
    },
  });

export const widget = (spec: Loose = {}, metadata: Loose = {}) =>
  object('example.com/v1', 'Widget', 'one', { spec, metadata });

export function application(objects: Loose[], context: Context = {}): Application {
  const manifests = objects.map((item, index) => ({ object: item as never, origin: { file: `${index}.yaml` } }));
  return { ...context, normalized: normalize(manifests, context) };
}

export const findingsAcross = (name: FindingName, ...applications: Application[]) =>
  check(applications).findings.filter((finding) => finding.name === name);

export const findings = (name: FindingName, objects: Loose[], context?: Context) =>
  findingsAcross(name, application(objects, context));
