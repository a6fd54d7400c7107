import type { ApplicationSettings } from '../config/settings.ts';
import type { Manifest } from '../manifest/value.ts';
import type { Evaluation, Placement } from '../rules/evaluation.ts';
import type { Source } from '../sources/source.ts';
import type { TextFile } from '../support/files.ts';
import type { PipelineOptions } from './options.ts';

/** What is normalized in one go: a folder, the files on a command line, a request, or one source of an Application. */
export interface Input extends Placement, ApplicationSettings {
  /** Its charts, kustomizations, directories and files of manifests, in order. */
  readonly parts: readonly (Source | TextFile)[];
  /** The parts' output, if they are already rendered. */
  readonly rendered?: Rendered;
}

export interface Rendered extends Pick<Evaluation, 'changingFields' | 'emptyLookups'> {
  readonly manifests: readonly Manifest[];
}

export function isSource(part: Source | TextFile): part is Source {
  return 'directory' in part;
}

export function sourceInput(source: Source, config?: string): Input {
  const { app, apiVersions } = source;
  const placement = { name: app.name || undefined, namespace: app.namespace || undefined, apiVersions };
  return { ...placement, parts: [source], directories: [source], config };
}

export function placementOf({ name, namespace, apiVersions }: PipelineOptions): Placement {
  return { name, namespace, apiVersions };
}
