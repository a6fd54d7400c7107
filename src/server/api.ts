import { type Request, type Response, Router } from 'express';
import { diff } from '../diff/diff.ts';
import { explain } from '../explain/explain.ts';
import { check } from '../findings/check.ts';
import type { Manifest } from '../manifest/value.ts';
import { evaluate, evaluateAll } from '../pipeline/evaluate.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { UnflapError } from '../support/errors.ts';
import { uploadedInput, watchedInputs } from './inputs.ts';
import type { ServerOptions } from './options.ts';
import { applyQuery, SWITCH_OPTIONS, UPLOAD_OPTIONS } from './query.ts';
import { only, sendJson, sendObjects } from './respond.ts';
import { describeRules } from './rules.ts';
import type { WatchedSource } from './source.ts';
import { readUpload } from './upload.ts';

export function apiRoutes(defaults: ServerOptions, source: WatchedSource | undefined): Router {
  async function evaluateUpload(
    request: Request,
    response: Response,
  ): Promise<{ evaluations: Evaluation[]; live?: readonly Manifest[] }> {
    const options = applyQuery(defaults, request.url, UPLOAD_OPTIONS);
    const upload = await readUpload(request, response);
    // No objects is what a failed command looks like, when its output is piped to curl.
    if (!upload.manifests?.length && !options.allowEmpty) {
      throw new UnflapError('empty-output', 'the request has no objects; if that is meant, add ?allow-empty=true');
    }
    return { evaluations: [await evaluate(uploadedInput(upload, options), options)], live: upload.readLive?.() };
  }

  return Router()
    .all('/normalize', only('POST'), async (request, response) => {
      sendObjects(response, (await evaluateUpload(request, response)).evaluations, defaults.format);
    })
    .all('/explain', only('POST'), async (request, response) => {
      sendJson(response, explain((await evaluateUpload(request, response)).evaluations));
    })
    .all('/check', only('POST'), async (request, response) => {
      sendJson(response, check((await evaluateUpload(request, response)).evaluations));
    })
    .all('/diff', only('POST'), async (request, response) => {
      const { evaluations, live } = await evaluateUpload(request, response);
      if (!live) throw new UnflapError('usage', 'the request needs two parts, "manifests" and "live"');
      sendJson(response, diff(evaluations, live));
    })
    .all('/desired-state', only('GET'), async (request, response) => {
      const options = applyQuery(defaults, request.url, SWITCH_OPTIONS);
      sendObjects(response, await evaluateAll(await watchedInputs(source), options), defaults.format);
    })
    .all('/rules', only('GET'), async (request, response) => {
      const options = applyQuery(defaults, request.url, SWITCH_OPTIONS);
      sendJson(response, { rules: describeRules([await evaluate(uploadedInput({}, options), options)]) });
    });
}
