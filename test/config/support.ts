import { loadSettings, type SettingsOptions } from '../../src/config/settings.ts';
import { readManifests } from '../../src/manifest/read.ts';

/** Normalizes YAML under the text of a configuration. */
export async function normalizeWith(config: string, yaml: string, choices: SettingsOptions = {}, environment = {}) {
  const settings = await loadSettings({ directories: [], config }, choices, environment);
  return settings.normalize(readManifests(yaml));
}

export async function objectsWith(...args: Parameters<typeof normalizeWith>) {
  // biome-ignore lint/suspicious/noExplicitAny: tests reach into any part of an object
  return (await normalizeWith(...args)).manifests.map(({ object }) => object as any);
}

export const deployment = (metadata: string, container = '', spec = '') => `---
apiVersion: apps/v1
kind: Deployment
metadata: {${metadata}}
spec:
  ${spec}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: "web:1", ${container}}]
`;

export const widget = (spec: string) =>
  `---\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: one}\nspec: ${spec}\n`;

/** Its ports are replaced whole, and each has a default mode. */
export const widgetCrd = (mode: string) => `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          description: A long story.
          properties:
            spec:
              type: object
              properties:
                ports:
                  type: array
                  items: {type: object, properties: {mode: {type: string, default: ${mode}}}}
`;
