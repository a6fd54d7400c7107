import { whySkipped } from '../diff/diff.ts';
import { apiPath } from '../kubernetes/discovery.ts';
import { identify } from '../manifest/identity.ts';
import { listAt, stringAt, valueAt } from '../manifest/path.ts';
import { readLiveManifests } from '../manifest/read.ts';
import type { KubeObject, Manifest, Value } from '../manifest/value.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { readOperand } from '../support/files.ts';
import type { Destination } from './destination.ts';

const REQUESTS_AT_ONCE = 16;

/** Live objects as `kubectl get -o yaml` prints them, from files or "-". */
export function readLive(paths: readonly string[]): Manifest[] {
  return paths.map(readOperand).flatMap(({ text, file }) => readLiveManifests(text, file));
}

/**
 * Reads the live form of each desired object, and of those that the Application's status lists for pruning.
 * It only reads. `namespace` is for an object that neither Git nor the Application gives one.
 */
export function fetchLive(
  evaluations: readonly Evaluation[],
  destination: Destination,
  namespace = 'default',
): Promise<Manifest[]> {
  const paths = evaluations.flatMap((each) =>
    wantedBy(each).map((object) => objectPath(object, destination, each.namespace ?? namespace)),
  );
  return fetchPaths(paths, destination);
}

/** The live forms of these objects. `namespace` is for those that name none. */
export function fetchObjects(
  objects: readonly KubeObject[],
  destination: Destination,
  namespace: string,
): Promise<Manifest[]> {
  const named = objects.filter((object) => stringAt(object, ['metadata', 'name']));
  return fetchPaths(
    named.map((object) => objectPath(object, destination, namespace)),
    destination,
  );
}

/** Undefined for a kind that the cluster does not serve. */
export function objectPath(object: KubeObject, { resourceOf }: Destination, namespace: string): string | undefined {
  const resource = resourceOf(object);
  if (!resource) return undefined;
  const id = identify(object);
  const scope = resource.namespaced ? ['namespaces', id.namespace ?? namespace] : [];
  return [apiPath(resource.apiVersion), ...[...scope, resource.plural, id.name].map(encodeURIComponent)].join('/');
}

async function fetchPaths(paths: readonly (string | undefined)[], { client }: Destination): Promise<Manifest[]> {
  const queue = [...new Set(paths)].filter((path) => path !== undefined).entries();
  const found: Manifest[][] = [];
  async function work(): Promise<void> {
    for (const [index, path] of queue) {
      const { status, body } = await client.request('GET', path, { tolerate: [404] });
      found[index] = status === 404 ? [] : [{ object: body as KubeObject, origin: { file: 'the cluster' } }];
    }
  }
  await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, work));
  return found.flat();
}

function wantedBy({ normalized, declared }: Evaluation): KubeObject[] {
  const toPrune = listAt(declared?.application, ['status', 'resources'])
    .filter((resource) => valueAt(resource, ['requiresPruning']) === true)
    .map(objectNamedBy);
  return [...normalized.manifests.map(({ object }) => object), ...toPrune].filter((object) => !whySkipped(object));
}

/** An entry in one of the lists of resources in an Application's status. */
export function objectNamedBy(resource: Value): KubeObject {
  const text = (field: string): string => stringAt(resource, [field]) ?? '';
  const apiVersion = [text('group'), text('version')].filter(Boolean).join('/');
  return { apiVersion, kind: text('kind'), metadata: { name: text('name'), namespace: text('namespace') } };
}
