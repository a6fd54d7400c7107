import type { Target } from '../schema/catalog.ts';

/** The caller's options. Their paths may point outside the repository. */
export interface ConfigOptions extends Target {
  /** Names of rules and findings to turn on. */
  readonly enable?: readonly string[];
  readonly disable?: readonly string[];
  /** A configuration that overrides the Application's. */
  readonly configFile?: string;
  /** Files or folders of CRDs that live elsewhere. */
  readonly crds?: readonly string[];
}
