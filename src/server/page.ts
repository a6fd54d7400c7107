import { randomUUID } from 'node:crypto';
import { Router } from 'express';
import { evaluateAll } from '../pipeline/evaluate.ts';
import { readLive } from '../pipeline/live.ts';
import { compare } from './comparison.ts';
import { uploadedInput, watchedInputs } from './inputs.ts';
import type { ServerOptions } from './options.ts';
import { preview } from './preview.ts';
import { applyQuery, SWITCH_OPTIONS } from './query.ts';
import { only, sendJson } from './respond.ts';
import type { WatchedSource } from './source.ts';
import { readUpload } from './upload.ts';

export interface Status {
  /** Changes with each save, and with each start of the server. */
  readonly revision: string;
  readonly source?: Pick<WatchedSource, 'id' | 'name'>;
}

/** What the page asks for. These routes change with it, and are no part of the API. */
export function pageRoutes(defaults: ServerOptions, source: WatchedSource | undefined): Router {
  const start = randomUUID();
  const { live } = defaults;
  return Router()
    .all('/status', only('GET'), (_request, response) => {
      const revision = source?.revision ?? start;
      sendJson(response, { revision, source: source && { id: source.id, name: source.name } } satisfies Status);
    })
    .all('/preview', only('POST'), async (request, response) => {
      const options = applyQuery(defaults, request.url, SWITCH_OPTIONS);
      const upload = await readUpload(request, response);
      const inputs = upload.manifests ? [uploadedInput(upload, options)] : await watchedInputs(source);
      const evaluations = await evaluateAll(inputs, options);
      const read = upload.readLive ?? (live && (() => readLive(live)));
      sendJson(response, preview(evaluations, read && (await compare(inputs, evaluations, read, options))));
    });
}
