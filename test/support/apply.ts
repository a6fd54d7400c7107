import { setTimeout as sleep } from 'node:timers/promises';
import { EACH, type Path, type PathPattern, select, valueAt } from '../../src/manifest/path.ts';
import type { KubeObject } from '../../src/manifest/value.ts';
import { writeObjects } from '../../src/manifest/write.ts';
import { LAST_APPLIED } from '../../src/rules/last-applied.ts';
import type { NormalizedManifest } from '../../src/rules/normalize.ts';
import { createCatalog } from '../../src/schema/catalog.ts';
import { isCrd } from '../../src/schema/crd.ts';
import { objectsIn } from './cases.ts';
import type { Cluster } from './cluster.ts';
import { outputOf } from './run.ts';

export type ApplyMode = 'client-side' | 'server-side';

let sandboxes = 0;

/** A namespace and API groups of its own, so that one fixture can be stored several times side by side. */
export async function sandbox(cluster: Cluster, mode: ApplyMode) {
  const namespace = `sandbox-${sandboxes++}-x`;
  await cluster.request('POST', '/api/v1/namespaces', { metadata: { name: namespace } });

  const enter = (objects: KubeObject[]) => {
    const catalog = createCatalog(objects);
    const renamed = objects.map((object) => {
      const name = String(valueAt(object, ['metadata', 'name']));
      if (catalog.kindOf(object).namespaced !== false || name.endsWith('example.com')) return object;
      return { ...object, metadata: { ...(object.metadata as object), name: `${name}.${namespace}` } };
    });
    return writeObjects(renamed, 'json').replaceAll('example.com', `${namespace}.example.com`);
  };
  const leave = (text: string) =>
    objectsIn(text.replaceAll(`${namespace}.example.com`, 'example.com').replaceAll(`.${namespace}`, ''));

  const kubectl = (args: string[], objects: KubeObject[]) =>
    cluster.kubectl([...args, '--namespace', namespace, '--filename=-', '--output=json'], enter(objects));

  async function applyAll(objects: KubeObject[]) {
    if (objects.length === 0) return [];
    const flags = mode === 'server-side' ? ['--server-side', '--force-conflicts'] : [];
    for (let attempt = 0; ; attempt++) {
      const { status, stdout, stderr } = await kubectl(['apply', '--validate=false', ...flags], objects);
      if (status === 0) return leave(stdout);
      // A new CRD takes a moment to be served.
      if (attempt === 50 || !/no matches for kind|could not find the requested/.test(stderr)) throw new Error(stderr);
      await sleep(100);
    }
  }

  return {
    /** Applies as Argo CD does, CRDs first, and gives the objects as stored. */
    apply: async (objects: KubeObject[]) => [
      ...(await applyAll(objects.filter(isCrd))),
      ...(await applyAll(objects.filter((object) => !isCrd(object)))),
    ],
    /** The migration page's way across, for an object with a blank that was since filled. */
    async setLastApplied(objects: KubeObject[]) {
      const args = ['apply', 'set-last-applied', '--namespace', namespace, '--filename=-'];
      await outputOf(cluster.kubectl(args, enter(objects)));
    },
    async patch(object: KubeObject, patch: unknown) {
      return leave(await outputOf(kubectl(['patch', '--type=json', '--patch', JSON.stringify(patch)], [object])))[0];
    },
  };
}

/** What differs between any two copies of one object. */
const PER_COPY: PathPattern[] = [
  ...['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields', 'namespace'].map((key) => [
    'metadata',
    key,
  ]),
  ['metadata', 'annotations', LAST_APPLIED],
  ['spec', 'clusterIP'],
  ['spec', 'clusterIPs'],
  ['spec', 'healthCheckNodePort'],
  ['spec', 'ports', EACH, 'nodePort'],
  ...[
    ['metadata', 'labels'],
    ['spec', 'selector', 'matchLabels'],
    ['spec', 'template', 'metadata', 'labels'],
  ].flatMap((labels) => [
    [...labels, 'controller-uid'],
    [...labels, 'batch.kubernetes.io/controller-uid'],
  ]),
];

/** The paths at which the rules' page says that the stored object differs. */
export function statedExceptions({ object, changes }: NormalizedManifest): Path[] {
  const isCustom = createCatalog([]).kindOf(object).source !== 'built-in';
  return changes
    .filter(
      ({ rule, path, after }) =>
        (rule === 'empty-env' && isCustom) ||
        (rule === 'nulls' && after === '') ||
        (rule === 'assigned-fields' && path.at(-1) === 'caBundle') ||
        rule === 'large-objects',
    )
    .map(({ path }) => path);
}

export function without(object: KubeObject, paths: Path[]) {
  const copy = structuredClone(object);
  for (const path of paths) Reflect.deleteProperty(Object(valueAt(copy, path.slice(0, -1))), String(path.at(-1)));
  return copy;
}

export function comparable(stored: KubeObject, exceptions: Path[]) {
  const perCopy = PER_COPY.flatMap((pattern) => select(stored, pattern).map(({ path }) => path));
  // These two get their status from controllers inside the API server, sooner or later.
  const status = isCrd(stored) || stored.kind === 'APIService' ? [['status']] : [];
  const rest = without(stored, [...perCopy, ...status, ...exceptions]);
  return { ...rest, metadata: { annotations: {}, ...(rest.metadata as object) } };
}
