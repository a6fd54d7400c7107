import { Router } from 'express';
import { readLive, type ServeFlags } from './flags.ts';
import { sourceJob, uploadedJob } from './job.ts';
import { preview } from './preview.ts';
import { applyQuery, switchOptions } from './query.ts';
import { only, sendJson } from './respond.ts';
import type { WatchedSource } from './source.ts';
import { readUpload } from './upload.ts';

export interface Status {
  readonly source?: Pick<WatchedSource, 'name' | 'revision'>;
}

/** What the page asks for. These routes change with it, and are no part of the API. */
export function pageRoutes(flags: ServeFlags, source: WatchedSource | undefined): Router {
  return Router()
    .all('/status', only('GET'), (_request, response) => {
      sendJson(response, { source: source && { name: source.name, revision: source.revision } } satisfies Status);
    })
    .all('/preview', only('POST'), async (request, response) => {
      const options = applyQuery(flags, request.url, switchOptions);
      const upload = await readUpload(request, response);
      const job = upload.manifests ? uploadedJob(options, upload) : await sourceJob(options, source);
      sendJson(response, await preview({ ...job, live: upload.live ?? readLive(flags) }));
    });
}
