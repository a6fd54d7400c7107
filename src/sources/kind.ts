import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Manifest } from '../manifest/value.ts';
import { UnflapError } from '../support/errors.ts';
import { listFolder } from '../support/files.ts';
import { shownPath } from '../support/paths.ts';
import { isLinked } from './repository.ts';
import type { Source } from './source.ts';
import { isEnabled, switchOf } from './switches.ts';

type SourceKind = 'helm' | 'kustomize' | 'directory';

export function findKustomization(folder: string): string | undefined {
  return ['kustomization.yaml', 'kustomization.yml', 'Kustomization']
    .map((name) => join(folder, name))
    .find(existsSync);
}

/** As in Argo CD, a source whose tool is turned off is read as a directory. */
export function kindOf(source: Source): SourceKind {
  if (source.options.chart && !isEnabled('helm')) {
    throw new UnflapError('parameter', `parameter "chart" needs Helm, which ${switchOf('helm')} turns off`);
  }
  return toolsOf(source).find(isEnabled) ?? 'directory';
}

/** As in Argo CD, the options decide before the files do, and a kustomization wins over a chart. */
function toolsOf(source: Source): ('helm' | 'kustomize')[] {
  const { options, directory } = source;
  if (options.helm || options.chart) return ['helm'];
  if (options.kustomize) return ['kustomize'];
  if (options.directory || isLinked(source)) return [];
  return [
    ...(findKustomization(directory) ? (['kustomize'] as const) : []),
    ...(existsSync(join(directory, 'Chart.yaml')) ? (['helm'] as const) : []),
  ];
}

/** Empty output makes Argo CD prune every object, so it is an error, unless the folder has no files. */
export function refuseEmpty(manifests: Manifest[], source: Source): Manifest[] {
  const { options, directory } = source;
  if (manifests.length > 0 || options.allowEmpty) return manifests;
  if (!options.chart && listFolder(directory).length === 0) return manifests;
  throw new UnflapError(
    'empty-output',
    `the source in "${shownPath(directory)}" yields no objects, so Argo CD would prune the whole Application. ` +
      whyEmpty(source) +
      'If that is meant, set the plugin parameter allow-empty to "true" (on the command line: --allow-empty)',
  );
}

function whyEmpty(source: Source): string {
  if (kindOf(source) !== 'directory') return '';
  const [tool] = toolsOf(source);
  if (tool) return `It is read as plain files, because ${switchOf(tool)} turns off its tool. `;
  if (!isLinked(source)) return '';
  return `Its path "${source.app.path}" is a symbolic link, which Argo CD does not follow; set the path to the link's target. `;
}
