import { join, relative } from 'node:path';
import { UnflapError } from '../errors.ts';
import { type Document, readDocuments } from '../manifest/documents.ts';
import { stringAt } from '../manifest/path.ts';
import { toManifests } from '../manifest/read.ts';
import { checkInputSize, decodeText } from '../manifest/text.ts';
import { isFields, type Manifest } from '../manifest/value.ts';
import { listFolder, readBytes, statOf } from './files.ts';
import { globToRegExp } from './glob.ts';
import { confine, shownPath } from './repository.ts';
import type { Source } from './source.ts';
import { withWorkspace } from './workspace.ts';

const SKIP_MARKER = '+argocd:skip-file-rendering';

/** Plain manifests and Jsonnet, chosen and read as Argo CD does. */
export function readDirectory(source: Source): Promise<Manifest[]> {
  return withWorkspace(async (workspace) => {
    const manifests: Manifest[][] = [];
    let size = 0;
    for (const path of manifestFiles(source)) {
      const bytes = readBytes(path);
      size += bytes.length;
      checkInputSize(size, shownPath(source.directory));
      const text = textOf(bytes, shownPath(path));
      if (text === undefined || text.includes(SKIP_MARKER)) continue;
      if (!path.endsWith('.jsonnet')) manifests.push(readFile(text, shownPath(path)));
      else manifests.push(await (await import('./jsonnet.ts')).evaluateJsonnet(path, source, workspace));
    }
    return manifests.flat();
  });
}

function manifestFiles({ directory, repository, options }: Source): string[] {
  const { recurse, include, exclude, disableExtensionFilter } = options.directory ?? {};
  const included = globToRegExp(include || '*', { crossesFolders: true });
  const excluded = globToRegExp(exclude ?? '', { crossesFolders: true });

  const filesIn = (folder: string): string[] =>
    listFolder(folder).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return recurse && entry.name !== '.git' ? filesIn(path) : [];
      if (entry.name === '.unflap.yaml') return [];
      if (!disableExtensionFilter && !/\.(?:yaml|yml|json|jsonnet)$/.test(entry.name)) return [];
      if (entry.isSymbolicLink()) confine(repository, path, `the target of the link "${shownPath(path)}"`);
      const name = relative(directory, path);
      return statOf(path)?.isFile() && !excluded.test(name) && included.test(name) ? [path] : [];
    });
  return filesIn(directory);
}

/** What is not text is passed over like any other file that is no manifest. */
function textOf(bytes: Buffer, file: string): string | undefined {
  try {
    return decodeText(bytes, file);
  } catch (error) {
    if (/\.json(?:net)?$/.test(file) || looksLikeManifest(bytes.toString('latin1'))) throw error;
    return undefined;
  }
}

function looksLikeManifest(text: string): boolean {
  return ['apiVersion:', 'kind:', 'metadata:'].every((key) => text.includes(key));
}

function readFile(text: string, file: string): Manifest[] {
  if (file.endsWith('.json')) return readJsonFile(text, file);
  let documents: Document[] = [];
  try {
    documents = readDocuments(text, file);
    return toManifests(documents);
  } catch (error) {
    const isPastLimit = !(error instanceof UnflapError) || error.code === 'limit';
    if (isPastLimit || looksLikeManifest(text) || stringAt(documents[0]?.value, ['kind'])) throw error;
    return [];
  }
}

/** Argo CD passes over a JSON object that has no kind, taking it for an OCI manifest. */
function readJsonFile(text: string, file: string): Manifest[] {
  const documents = readDocuments(text, file);
  const [first, second] = documents;
  if (second) throw new UnflapError('invalid-manifest', 'a .json file may hold only one object', second.origin);
  return isFields(first?.value) && !('kind' in first.value) ? [] : toManifests(documents);
}
