import { join, relative } from 'node:path';
import { argoCdHas } from '../argocd/releases.ts';
import { type Document, readDocuments } from '../manifest/documents.ts';
import { stringAt } from '../manifest/path.ts';
import { toManifests } from '../manifest/read.ts';
import { isFields, type Manifest } from '../manifest/value.ts';
import { attempt } from '../support/attempt.ts';
import { UnflapError } from '../support/errors.ts';
import { listFolder, readBytes, statOf } from '../support/files.ts';
import { compileGlob } from '../support/glob.ts';
import { shownPath } from '../support/paths.ts';
import { checkInputSize, decodeText } from '../support/text.ts';
import { confine, isLinked, namedDirectory } from './repository.ts';
import type { Source } from './source.ts';
import { isEnabled } from './switches.ts';
import { withWorkspace } from './workspace.ts';

function isSkipped(content: Buffer | string): boolean {
  return content.includes('+argocd:skip-file-rendering') && argoCdHas('skipMarker');
}

/** Plain manifests and Jsonnet, chosen and read as Argo CD does. */
export function readDirectory(source: Source): Promise<Manifest[]> {
  return withWorkspace(async (workspace) => {
    const manifests: Manifest[][] = [];
    const folder = shownPath(source.directory);
    let size = 0;
    for (const path of manifestFiles(source)) {
      const bytes = readBytes(path);
      size += bytes.length;
      checkInputSize(size, folder);
      if (!path.endsWith('.jsonnet')) manifests.push(manifestsIn(bytes, shownPath(path)));
      else if (!isSkipped(bytes) && isEnabled('jsonnet')) {
        manifests.push(await (await import('./jsonnet.ts')).evaluateJsonnet(path, source, workspace));
      }
    }
    return manifests.flat();
  });
}

export function manifestFiles(source: Source): string[] {
  if (isLinked(source)) return [];
  const { repository, options } = source;
  const directory = namedDirectory(source);
  const { recurse, include, exclude, disableExtensionFilter } = options.directory ?? {};
  const isIncluded = compileGlob(include || '*', 'gobwas');
  const isExcluded = compileGlob(exclude ?? '', 'gobwas');

  const filesIn = (folder: string): string[] =>
    listFolder(folder).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return recurse && entry.name !== '.git' ? filesIn(path) : [];
      if (entry.name === '.unflap.yaml') return [];
      if (!disableExtensionFilter && !/\.(?:yaml|yml|json|jsonnet)$/.test(entry.name)) return [];
      if (entry.isSymbolicLink()) confine(repository, path, `the target of the link "${shownPath(path)}"`);
      const name = relative(directory, path);
      return statOf(path)?.isFile() && !isExcluded(name) && isIncluded(name) ? [path] : [];
    });
  return filesIn(directory);
}

/** The objects in a YAML or JSON file. As in Argo CD, one that does not look like a manifest has none. */
export function readManifestFile(path: string): Manifest[] {
  return manifestsIn(readBytes(path), path);
}

function manifestsIn(bytes: Buffer, file: string): Manifest[] {
  let text = '';
  try {
    if (isSkipped(bytes)) return [];
    text = decodeText(bytes, file);
    if (isSkipped(text)) return [];
    const documents = readDocuments(text, file);
    return toManifests(file.endsWith('.json') ? jsonManifest(documents) : documents);
  } catch (error) {
    const hasKeys = ['apiVersion:', 'kind:', 'metadata:'].every((key) => (text || bytes).includes(key));
    const isManifest = hasKeys || file.endsWith('.json') || startsWithManifest(text);
    if (isManifest || !(error instanceof UnflapError) || error.code === 'limit') throw error;
    return [];
  }
}

function startsWithManifest(text: string): boolean {
  const first = text.split(/^---.*/m).find((document) => /^[ \t]*[^\s#]/m.test(document)) ?? '';
  return attempt(() => stringAt(readDocuments(first, '')[0]?.value, ['kind'])) !== undefined;
}

/**
 * Skips other tools' JSON, such as package.json. A manifest that only lacks its kind fails, or its object would be
 * pruned.
 */
function jsonManifest([first, second]: Document[]): Document[] {
  if (second) throw new UnflapError('invalid-manifest', 'a .json file may hold only one object', second.origin);
  if (!first) return [];
  const { value } = first;
  const isManifest = !isFields(value) || 'kind' in value || ('apiVersion' in value && 'metadata' in value);
  return isManifest ? [first] : [];
}
