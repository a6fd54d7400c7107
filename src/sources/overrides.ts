import { join } from 'node:path';
import { blockNames } from '../argocd/application.ts';
import { readDocuments } from '../manifest/documents.ts';
import { type Fields, getField, isFields, setField, type Value } from '../manifest/value.ts';
import { UnflapError } from '../support/errors.ts';
import { readText, statOf } from '../support/files.ts';
import { shownPath } from '../support/paths.ts';
import { confine } from './repository.ts';

/** The options that a `.argocd-source.yaml` lays over a source. Argo CD reads no others from it. */
export function readOverride(root: string, path: string): Fields {
  const file = shownPath(path);
  if (!statOf(confine({ root }, path, file))?.isFile()) return {};
  const override = readDocuments(readText(path, file), file)[0]?.value ?? {};
  if (!isFields(override))
    throw new UnflapError('invalid-manifest', 'expected a map of source options, such as helm or kustomize', { file });
  return Object.fromEntries(Object.entries(override).filter(([key]) => [...blockNames, 'plugin'].includes(key)));
}

/** The source after its folder's override files: the one for all Applications, then this one's own. */
export function withOverrides(source: Fields, root: string, path: string, appName: string): Fields {
  return ['.argocd-source.yaml', `.argocd-source-${appName}.yaml`]
    .map((name) => readOverride(root, join(root, path, name)))
    .reduce(mergePatch, source);
}

/** RFC 7386. */
function mergePatch(target: Value | undefined, patch: Fields): Fields {
  const merged = isFields(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else setField(merged, key, isFields(value) ? mergePatch(getField(merged, key), value) : value);
  }
  return merged;
}
