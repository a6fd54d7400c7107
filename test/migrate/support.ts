import { findObjects } from '../../src/argocd/application-files.ts';
import { toYaml } from '../../src/manifest/write.ts';
import { rewriteFile } from '../../src/migrate/rewrite.ts';
import { folderWith } from '../support/run.ts';

export const GIT = 'https://git.example.com/fleet.git';

const object = (kind: string, spec: object, metadata: object) =>
  toYaml(JSON.parse(JSON.stringify({ apiVersion: 'argoproj.io/v1alpha1', kind, metadata, spec })));

export const application = (spec: object, metadata: object = {}) =>
  object('Application', { destination: { namespace: 'retail' }, ...spec }, { name: 'shop', ...metadata });

export const applicationSet = (source: object, spec: object = {}) => {
  const template = { metadata: { name: 'shop-{{.name}}' }, spec: { source: { repoURL: GIT, path: 'app', ...source } } };
  return object(
    'ApplicationSet',
    { goTemplate: true, generators: [{ clusters: {} }], template, ...spec },
    { name: 'shops' },
  );
};

export const plugin = (...parameters: object[]) => ({ name: 'unflap', parameters });

const emptyCheckout = folderWith();

function rewrite(text: string, isRevert: boolean, root: string) {
  const objects = findObjects(text, 'app.yaml').map(({ object }) => object);
  const result = rewriteFile(text, 'app.yaml', isRevert, { root, objects });
  if (result.refusals[0]) throw result.refusals[0];
  return result.text;
}

export const migrate = (text: string, root = emptyCheckout) => rewrite(text, false, root);
export const revert = (text: string, root = emptyCheckout) => rewrite(text, true, root);
