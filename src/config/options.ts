import type { Target } from '../schema/catalog.ts';

/** What the caller chooses. Its paths are not confined. */
export interface ConfigOptions extends Target {
  /** Names of rules and findings to turn on. */
  readonly enable?: readonly string[];
  readonly disable?: readonly string[];
  /** A configuration to lay over the Application's. */
  readonly configFile?: string;
  /** Files or folders of CRDs that live elsewhere. */
  readonly crds?: readonly string[];
}
