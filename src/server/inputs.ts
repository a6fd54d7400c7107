import { type Input, placementOf } from '../pipeline/input.ts';
import type { PipelineOptions } from '../pipeline/options.ts';
import { UnflapError } from '../support/errors.ts';
import { HttpError } from './problem.ts';
import type { WatchedSource } from './source.ts';
import type { Upload } from './upload.ts';

/** An input without sources: nothing in it is rendered, and its configuration can name no file. */
export function uploadedInput({ manifests = [], files = [], config, crds }: Upload, options: PipelineOptions): Input {
  return { ...placementOf(options), parts: files, directories: [], config, crds, rendered: { manifests } };
}

export async function watchedInputs(source: WatchedSource | undefined): Promise<readonly Input[]> {
  if (!source) throw new HttpError(404, 'the server was started without a source');
  try {
    return await source.inputs();
  } catch (error) {
    throw error instanceof UnflapError ? new HttpError(503, error) : error;
  }
}
