import type { OutputFormat } from '../manifest/write.ts';
import type { PipelineOptions } from '../pipeline/options.ts';

export interface ServerOptions extends PipelineOptions {
  /** Files of live objects, for the page to compare with. */
  readonly live?: readonly string[];
  /** What a request gets that accepts anything. */
  readonly format?: OutputFormat;
}
