import type { ApplicationMatch } from '../argocd/live-application.ts';
import type { SettingsOptions } from '../config/settings.ts';
import type { Manifest } from '../manifest/value.ts';
import type { Memory } from '../memory/settings.ts';
import type { RenderOptions } from './render-options.ts';

/** The options of a command, the plugin or the server. The administrator's settings come from the environment. */
export interface PipelineOptions extends RenderOptions, SettingsOptions {
  /** Files or folders of Applications, whose sources are rendered in place of paths. */
  readonly applications?: readonly string[];
  /** Where a chart's generated values are kept. Without it they are new on each render. */
  readonly memory?: Memory;
  /** Live objects for a dry run to take its generated values from. */
  readonly liveValues?: readonly Manifest[];
  /** Reads stored values, and stores none. */
  readonly isDryRun?: boolean;
  /** The Application in the cluster that Argo CD's request is for. Left out outside a cluster. */
  readonly match?: ApplicationMatch;
  /** Also gathers what only `check` needs: the fields that change between renders, and the line of each field. */
  readonly diagnoses?: boolean;
}
