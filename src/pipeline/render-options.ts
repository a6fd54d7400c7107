import type { ConfigOptions } from '../config/options.ts';

/** The options of one render, on the command line or in the library. */
export interface RenderOptions extends ConfigOptions {
  /** The root of the repository. By default the Git checkout that holds the source. */
  readonly repo?: string;
  /** The Application's name, which is also the Helm release name. */
  readonly name?: string;
  /** The destination namespace. */
  readonly namespace?: string;
  /** What the cluster serves, as `group/version` or `group/version/Kind`. */
  readonly apiVersions?: readonly string[];
  /** For a chart: as with `helm --values`. */
  readonly valueFiles?: readonly string[];
  /** For a chart: as with `helm --set`. */
  readonly set?: readonly string[];
  /** Accepts an input that yields no objects. */
  readonly allowEmpty?: boolean;
}
