import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Manifest } from '../manifest/value.ts';
import { UnflapError } from '../support/errors.ts';
import { listFolder } from '../support/files.ts';
import { shownPath } from '../support/paths.ts';
import type { Source } from './source.ts';

type SourceKind = 'helm' | 'kustomize' | 'directory';

export function findKustomization(folder: string): string | undefined {
  return ['kustomization.yaml', 'kustomization.yml', 'Kustomization']
    .map((name) => join(folder, name))
    .find(existsSync);
}

/** As in Argo CD, the options decide before the files do, and a kustomization wins over a chart. */
export function kindOf({ options, directory }: Source): SourceKind {
  if (options.helm || options.chart) return 'helm';
  if (options.directory) return 'directory';
  if (options.kustomize || findKustomization(directory)) return 'kustomize';
  return existsSync(join(directory, 'Chart.yaml')) ? 'helm' : 'directory';
}

/** Argo CD would take no objects as the order to prune them all. A folder without files does mean that. */
export function refuseEmpty(manifests: Manifest[], { options, directory }: Source): Manifest[] {
  if (manifests.length > 0 || options.allowEmpty) return manifests;
  if (!options.chart && listFolder(directory).length === 0) return manifests;
  throw new UnflapError(
    'empty-output',
    `the source in "${shownPath(directory)}" yields no objects, so Argo CD would prune the whole Application. ` +
      'If that is meant, set the plugin parameter allow-empty to "true" (on the command line: --allow-empty)',
  );
}
