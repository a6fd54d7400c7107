import type { Manifest } from '../manifest/value.ts';
import type { NamedFile } from './helm/chart-files.ts';
import type { Answerer } from './intercept/call.ts';

/** A source that is ready to render. It can be rendered several times, also concurrently. */
export interface Renderer {
  /** The objects that Argo CD would render. An answerer supplies the results of calls such as `randAlphaNum`. */
  render(answerer?: Answerer): Promise<Manifest[]>;
  /** Absent for a source that runs no chart. */
  readonly release?: Release;
  /** Absent unless the source is one chart. */
  inputs?(): HelmInputs;
}

export interface Release {
  readonly chart: string;
  readonly name: string;
  readonly namespace: string;
}

/** All that Helm is given. No path of this machine is in it. */
export interface HelmInputs {
  /** By their paths in the chart. Archives stay packed, and a pulled chart is the one file `chart.tgz`. */
  readonly files: readonly NamedFile[];
  /** The contents of the value files, the inline values and the file parameters, in order. */
  readonly values: readonly Buffer[];
  readonly options: readonly string[];
  /** The flags for the release and for the cluster. */
  readonly target: readonly string[];
}
