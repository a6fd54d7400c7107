import type { ApplicationMatch } from '../argocd/live-application.ts';
import type { SettingsOptions } from '../config/settings.ts';
import type { Manifest } from '../manifest/value.ts';
import type { Memory } from '../memory/settings.ts';

/** All that a front can choose. The administrator's settings come from the environment, in every front. */
export interface PipelineOptions extends SettingsOptions {
  /** Files or folders of Applications, whose sources are rendered in place of paths. */
  readonly applications?: readonly string[];
  /** The root of the repository. By default the Git checkout that holds the source. */
  readonly repo?: string;
  /** The Application's name, and so a chart's release name. */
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
  /** Where a chart's generated values are kept. Without it they are new on each render. */
  readonly memory?: Memory;
  /** Live objects for a dry run to take its generated values from. */
  readonly liveValues?: readonly Manifest[];
  /** Reads the memory, and stores nothing in it. */
  readonly isDryRun?: boolean;
  /** The Application in the cluster that Argo CD's request is for. Left out outside a cluster. */
  readonly match?: ApplicationMatch;
  /** Also gathers what only `check` needs: the fields that change between renders, and the line of each field. */
  readonly diagnoses?: boolean;
}
