import { isApplication, isApplicationSet } from '../argocd/application.ts';
import { readDocuments } from '../manifest/documents.ts';
import { listAt, type Path, stringAt } from '../manifest/path.ts';
import { isFields, type KubeObject, type Manifest, type Value } from '../manifest/value.ts';

/** An object, and where it is among a file's documents. */
export interface Found extends Manifest {
  readonly document: number;
  readonly path: Path;
}

/** The Kubernetes objects in a file, which may hold other YAML too. */
export function findObjects(text: string, file: string): Found[] {
  const documents = readDocuments(text, file).filter(({ value }) => typeof value === 'object');
  return documents.flatMap(({ value, origin }, document) => {
    const objectsIn = (object: Value, path: Path): Found[] => {
      const items = listAt(object, ['items']).flatMap((item, index) => objectsIn(item, [...path, 'items', index]));
      const isObject = isFields(object) && stringAt(object, ['apiVersion']) && stringAt(object, ['kind']);
      return isObject ? [{ object: object as KubeObject, origin, document, path }, ...items] : items;
    };
    return objectsIn(value, []);
  });
}

export function isMovable({ object }: Manifest): boolean {
  return isApplication(object) || isApplicationSet(object);
}
