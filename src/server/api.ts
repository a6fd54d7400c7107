import { type Request, type Response, Router } from 'express';
import { diff } from '../diff/diff.ts';
import { explain } from '../explain/explain.ts';
import { check } from '../findings/check.ts';
import { UnflapError } from '../support/errors.ts';
import type { ServeFlags } from './flags.ts';
import { type Job, runJob, sourceJob, uploadedJob } from './job.ts';
import { applyQuery, switchOptions, uploadOptions } from './query.ts';
import { only, sendJson, sendObjects } from './respond.ts';
import { describeRules } from './rules.ts';
import type { WatchedSource } from './source.ts';
import { readUpload } from './upload.ts';

export function apiRoutes(flags: ServeFlags, source: WatchedSource | undefined): Router {
  async function uploaded(request: Request, response: Response): Promise<Job> {
    const options = applyQuery(flags, request.url, uploadOptions);
    const upload = await readUpload(request, response);
    // No objects is what a failed command looks like, when its output is piped to curl.
    if (!upload.manifests?.length && !options['allow-empty']) {
      throw new UnflapError('empty-output', 'the request has no objects; if that is meant, add ?allow-empty=true');
    }
    return uploadedJob(options, upload);
  }

  return Router()
    .all('/normalize', only('POST'), async (request, response) => {
      sendObjects(response, await runJob(await uploaded(request, response)), flags.output);
    })
    .all('/explain', only('POST'), async (request, response) => {
      sendJson(response, explain(await runJob(await uploaded(request, response))));
    })
    .all('/check', only('POST'), async (request, response) => {
      sendJson(response, check(await runJob(await uploaded(request, response))));
    })
    .all('/diff', only('POST'), async (request, response) => {
      const job = await uploaded(request, response);
      if (!job.live) throw new UnflapError('usage', 'the request needs two parts, "manifests" and "live"');
      sendJson(response, diff(await runJob(job), job.live));
    })
    .all('/desired-state', only('GET'), async (request, response) => {
      const job = await sourceJob(applyQuery(flags, request.url, switchOptions), source);
      sendObjects(response, await runJob(job), flags.output);
    })
    .all('/rules', only('GET'), async (request, response) => {
      const job = uploadedJob(applyQuery(flags, request.url, switchOptions), {});
      sendJson(response, { rules: describeRules(await runJob(job)) });
    });
}
