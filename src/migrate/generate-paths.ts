import { isCollection, parseAllDocuments } from 'yaml';
import { isApplicationSet, sourcesOf, sourcesPath } from '../argocd/application.ts';
import { type Found, findObjects, isApplicationOrSet } from '../argocd/application-files.ts';
import { annotatedPaths, GENERATE_PATHS } from '../argocd/generate-paths.ts';
import { type Path, stringAt, valueAt } from '../manifest/path.ts';
import { type Fields, isEqual, isFields, type KubeObject } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import { blame } from '../sources/application.ts';
import { attempt } from '../support/attempt.ts';
import { groupBy } from '../support/group-by.ts';
import { field, nested, print } from './entry.ts';
import { applyEdits, type Edit, editField } from './field-edit.ts';
import type { FolderChecker } from './folder-checker.ts';
import { isPredictable, neededFolder, rootedFiles, valuesFolder } from './needed-folder.ts';
import { sitesOf } from './site.ts';
import { parseOptions } from './span.ts';
import { cannotMove, type YamlText } from './yaml-text.ts';

/** Tells `--revert` that `migrate` added manifest-generate-paths, and not the user. */
const ADDED = 'unflap/migrate-added';

/** Limits each migrated Application in a file to the folder that it reads. One that cannot be edited stays as it is. */
export async function narrowFile(text: string, file: string, checker: FolderChecker): Promise<string> {
  const wanted = new Map<Found, KubeObject>();
  for (const found of findObjects(text, file)) {
    wanted.set(found, isApplicationOrSet(found) ? await narrowed(found.object, checker) : found.object);
  }
  return rewrite(text, file, wanted, () => []);
}

/** Undoes `narrowFile`. Natively, a change to a file outside the folder would go unnoticed. */
export function widenFile(text: string, file: string): string {
  const wanted = findObjects(text, file).map(
    (found) => [found, isApplicationOrSet(found) ? widened(found.object) : found.object] as const,
  );
  return rewrite(text, file, new Map(wanted), (found) => {
    if (annotationsOf(found.object)[ADDED]) throw blame(cannotMove(), found);
    return [];
  });
}

const metadataPath = (object: KubeObject): Path =>
  isApplicationSet(object) ? ['spec', 'template', 'metadata'] : ['metadata'];

function annotationsOf(object: KubeObject): Fields {
  const annotations = valueAt(object, [...metadataPath(object), 'annotations']);
  return isFields(annotations) ? annotations : {};
}

function withAnnotations(object: KubeObject, annotations: Fields): KubeObject {
  const metadata = valueAt(object, metadataPath(object));
  if (isFields(metadata) && Object.keys(annotations).length > 0) metadata.annotations = annotations;
  else if (isFields(metadata)) delete metadata.annotations;
  return object;
}

/** Each source, with its place in the object. */
function placedSources(object: KubeObject): { path: Path; source: Fields }[] {
  return sitesOf(object).flatMap(({ path, spec }) => {
    const place = [...path, ...sourcesPath(spec)];
    return sourcesOf(spec).map((source, index) => ({
      source,
      path: place.at(-1) === 'sources' ? [...place, index] : place,
    }));
  });
}

/** Not `structuredClone`, which would keep what YAML aliases share. */
const copyOf = (object: KubeObject): KubeObject => findObjects(toJson(object), 'the Application')[0]?.object ?? object;

async function narrowed(object: KubeObject, checker: FolderChecker): Promise<KubeObject> {
  if (!isPredictable(object) || toJson(valueAt(object, ['spec', 'generators']) ?? []).includes(GENERATE_PATHS)) {
    return object;
  }
  const own = stringAt(annotationsOf(object), [GENERATE_PATHS]);
  // A relative entry in the user's annotation would point elsewhere if the source's path changed.
  if (own !== undefined && !annotatedPaths(own).every((path) => /^\/./.test(path))) return object;
  const copy = copyOf(object);
  for (const { source } of placedSources(copy)) {
    const folder = await valuesFolder(source, checker);
    if (folder) source.path = folder;
  }
  if (own !== undefined) return own ? copy : object;
  const folder = await neededFolder(copy, checker);
  const added = folder && { [GENERATE_PATHS]: folder, [ADDED]: 'manifest-generate-paths' };
  return added ? withAnnotations(copy, { ...annotationsOf(object), ...added }) : object;
}

function widened(object: KubeObject): KubeObject {
  const copy = copyOf(object);
  for (const { source } of placedSources(copy)) if (source.path && rootedFiles(source)) source.path = '.';
  const { [ADDED]: isOurs, [GENERATE_PATHS]: _, ...others } = annotationsOf(object);
  return isOurs ? withAnnotations(copy, others) : copy;
}

/** Edits each document to match the wanted objects, and parses it again to verify the edit. */
function rewrite(
  text: string,
  file: string,
  wanted: Map<Found, KubeObject>,
  onFailure: (found: Found) => Edit[],
): string {
  const differs = (found: Found): boolean => !isEqual(found.object, wanted.get(found));
  const all = [...wanted.keys()];
  if (!all.some(differs)) return text;
  const roots = parseAllDocuments(text, parseOptions)
    .map(({ contents }) => contents)
    .filter(isCollection);
  const edits = [...groupBy(all, ({ document }) => document)].flatMap(([document, objects]) => {
    const [root, changed] = [roots[document], objects.filter(differs)];
    if (!root?.range || changed.length === 0) return [];
    const [start, , end] = root.range;
    const verified = attempt(() => {
      const own = changed.flatMap((found) => editsOf(text, root, found, wanted.get(found) ?? found.object));
      const after = findObjects(applyEdits(text, own, text.lastIndexOf('\n', start) + 1, end), file);
      return objects.every((found, index) => isEqual(after[index]?.object, wanted.get(found))) ? own : undefined;
    });
    return verified ?? changed.flatMap(onFailure);
  });
  return applyEdits(text, edits);
}

function editsOf(text: string, root: unknown, { object, path: base }: Found, wanted: KubeObject): Edit[] {
  const edits = placedSources(wanted)
    .filter(({ path, source }) => valueAt(object, [...path, 'path']) !== source.path)
    .map(({ path, source }) =>
      editField(text, root, [...base, ...path, 'path'], (yaml) => {
        yaml.replacePrefix(['path'], String(valueAt(object, [...path, 'path'])), String(source.path));
      }),
    );
  const [before, after] = [annotationsOf(object), annotationsOf(wanted)];
  if (isEqual(before, after)) return edits;
  const path = [...base, ...metadataPath(object)];
  return [...edits, editField(text, root, path, (yaml, { map }) => editAnnotations(yaml, before, after, map))];
}

function editAnnotations(yaml: YamlText, before: Fields, after: Fields, indent: number): void {
  const path = ['metadata', 'annotations'];
  const added = Object.keys(after).flatMap((key) => (key in before ? [] : field(key, String(after[key]))));
  if (Object.keys(after).length === 0) yaml.remove(path);
  else if (Object.keys(before).length === 0) yaml.set(path, nested('annotations', print(...added), indent));
  else if (added.length > 0) yaml.set([...path, GENERATE_PATHS], ...added);
  else for (const key of [ADDED, GENERATE_PATHS]) yaml.remove([...path, key]);
}
