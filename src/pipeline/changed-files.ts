import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { CONFIG_FILE } from '../config/layers.ts';
import { isFields } from '../manifest/value.ts';
import { readManifestFile } from '../sources/directory.ts';
import { findKustomization } from '../sources/kind.ts';
import { readText } from '../support/files.ts';
import type { Input } from './input.ts';
import { loadInputs } from './load.ts';
import type { PipelineOptions } from './options.ts';

/**
 * What to check when these files have changed. A template or a patch means nothing alone, so its chart or
 * kustomization is checked instead. Deleted files and files that are not manifests are skipped.
 */
function affectedBy(files: readonly string[]): Set<string> {
  return new Set(
    files.flatMap((file) => {
      const owner = ownerOf(file);
      return (owner ? rendersAlone(owner) : isManifest(file)) ? [owner ?? file] : [];
    }),
  );
}

/** The nearest kustomization that names the file, or else the outermost chart around it. */
function ownerOf(file: string): string | undefined {
  const folders = foldersAround(file);
  const kustomized = folders.find((folder) => {
    const kustomization = findKustomization(folder);
    return (
      kustomization && (resolve(kustomization) === resolve(file) || readText(kustomization).includes(basename(file)))
    );
  });
  return kustomized ?? folders.findLast((folder) => existsSync(join(folder, 'Chart.yaml')));
}

/** Innermost first, up to the working directory. */
function foldersAround(file: string): string[] {
  const folder = dirname(relative('.', file));
  return folder === '.' || basename(folder) === '..' ? [folder] : [folder, ...foldersAround(folder)];
}

/** A Kustomize component and a library chart are only ever parts of something else. */
function rendersAlone(folder: string): boolean {
  const definition = readText(findKustomization(folder) ?? join(folder, 'Chart.yaml'));
  return !/^(?:kind: *["']?Component|type: *["']?library)\b/m.test(definition);
}

/** Other tools' settings have an apiVersion and a kind too, but no metadata. */
function isManifest(file: string): boolean {
  if (!existsSync(file)) return false;
  const isCandidate = /\.ya?ml$/.test(file) || (file.endsWith('.json') && /^\s*\{.*"apiVersion"/s.test(readText(file)));
  if (!isCandidate || basename(file) === CONFIG_FILE) return false;
  return readManifestFile(file).some(({ object }) => isFields(object.metadata));
}

/** The inputs that these changed files belong to. */
export async function changedInputs(files: readonly string[], options: PipelineOptions): Promise<Input[]> {
  const inputs: Input[] = [];
  for (const path of affectedBy(files)) {
    // Two overlays of one base hold the same resources, for different clusters.
    for (const input of await loadInputs([path], options)) inputs.push({ ...input, cluster: path });
  }
  return inputs;
}
