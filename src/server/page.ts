import { Router } from 'express';
import { readLive } from '../pipeline/live.ts';
import { uploadedInput, watchedInputs } from './inputs.ts';
import type { ServerOptions } from './options.ts';
import { preview } from './preview.ts';
import { applyQuery, SWITCH_OPTIONS } from './query.ts';
import { only, sendJson } from './respond.ts';
import type { WatchedSource } from './source.ts';
import { readUpload } from './upload.ts';

export interface Status {
  readonly source?: Pick<WatchedSource, 'name' | 'revision'>;
}

/** What the page asks for. These routes change with it, and are no part of the API. */
export function pageRoutes(defaults: ServerOptions, source: WatchedSource | undefined): Router {
  return Router()
    .all('/status', only('GET'), (_request, response) => {
      sendJson(response, { source: source && { name: source.name, revision: source.revision } } satisfies Status);
    })
    .all('/preview', only('POST'), async (request, response) => {
      const options = applyQuery(defaults, request.url, SWITCH_OPTIONS);
      const upload = await readUpload(request, response);
      const inputs = upload.manifests ? [uploadedInput(upload, options)] : await watchedInputs(source);
      const live = upload.live ?? (defaults.live && readLive(defaults.live));
      sendJson(response, await preview(inputs, options, live));
    });
}
