import { whySkipped } from '../diff/diff.ts';
import { getObjects } from '../kubernetes/kubectl.ts';
import { identify } from '../manifest/identity.ts';
import { readManifests } from '../manifest/read.ts';
import type { KubeObject, Manifest } from '../manifest/value.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { readOperand } from '../support/files.ts';

/** Live objects as `kubectl get -o yaml` prints them, from files or "-". */
export function readLive(paths: readonly string[]): Manifest[] {
  return paths.map(readOperand).flatMap(({ text, file }) => readManifests(text, file));
}

/** Reads the live form of each desired object that has one. kubectl is given their names, and nothing else. */
export function getLive(evaluations: readonly Evaluation[], context: string | undefined): Manifest[] {
  const references = evaluations.flatMap(({ normalized, namespace }) =>
    normalized.manifests.filter(({ object }) => !whySkipped(object)).map(({ object }) => reference(object, namespace)),
  );
  return references.length > 0 ? getObjects(references, context) : [];
}

function reference(object: KubeObject, destination: string | undefined): KubeObject {
  const { name, namespace = destination } = identify(object);
  return { apiVersion: object.apiVersion, kind: object.kind, metadata: { name, ...(namespace && { namespace }) } };
}
