import { type Document, readDocuments } from '../manifest/documents.ts';
import { listAt, type Path, stringAt } from '../manifest/path.ts';
import { isFields, type KubeObject, type Manifest, type Value } from '../manifest/value.ts';
import { UnflapError } from '../support/errors.ts';
import { dataFilesUnder, readBytes, statOf } from '../support/files.ts';
import { decodeText } from '../support/text.ts';
import { isApplication, isApplicationSet } from './application.ts';

/** An object, and where it is among a file's documents. */
export interface Found extends Manifest {
  readonly document: number;
  readonly path: Path;
}

/** An unquoted `{{`. YAML reads it as a map, or fails. */
const TEMPLATE_ACTION = /^[ \t]*(?:- +)?(?:[\w./-]+: +)?\{\{/m;

/** Replaces each folder with its files that mention Argo CD's kinds. The other files need not be valid YAML. */
export function applicationFilesAt(paths: readonly string[]): string[] {
  const mentionsArgoCd = (path: string): boolean => {
    const text = decodeText(readBytes(path), path);
    return text.includes('argoproj.io/') && /\bkind["']?: *["']?(?:Application|ImageUpdater)/.test(text);
  };
  const files = paths.flatMap((path) =>
    path !== '-' && statOf(path)?.isDirectory() ? dataFilesUnder(path).filter(mentionsArgoCd) : path,
  );
  return [...new Set(files)];
}

/** The Kubernetes objects in a file, which may hold other YAML too. Looks inside Lists and plain arrays. */
export function findObjects(text: string, file: string): Found[] {
  const documents = readUnlessTemplate(text, file).filter(({ value }) => typeof value === 'object');
  return documents.flatMap(({ value, origin }, document) => {
    const objectsIn = (object: Value, path: Path): Found[] => {
      if (Array.isArray(object)) return object.flatMap((item, index) => objectsIn(item, [...path, index]));
      const items = listAt(object, ['items']).flatMap((item, index) => objectsIn(item, [...path, 'items', index]));
      const isObject = isFields(object) && stringAt(object, ['apiVersion']) && stringAt(object, ['kind']);
      return isObject ? [{ object: object as KubeObject, origin, document, path }, ...items] : items;
    };
    return objectsIn(value, []);
  });
}

export function isApplicationOrSet({ object }: Manifest): boolean {
  return isApplication(object) || isApplicationSet(object);
}

function readUnlessTemplate(text: string, file: string): Document[] {
  try {
    return readDocuments(text, file);
  } catch (error) {
    const action = error instanceof UnflapError && error.code === 'syntax' && TEMPLATE_ACTION.exec(text);
    if (!action) throw error;
    const line = text.slice(0, action.index).split('\n').length;
    const remedy =
      'turn on the rule child-applications in its parent, or pass the output of "helm template" instead. In an ApplicationSet, put quotes around a placeholder';
    throw new UnflapError('syntax', `this is a Helm template, not YAML yet; ${remedy}`, { file, line });
  }
}
