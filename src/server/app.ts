import express, { type Express, type RequestHandler } from 'express';
import { apiRoutes } from './api.ts';
import { requireLoopbackHost, requireSameOrigin, requireToken, secureHeaders } from './guards.ts';
import { openApi } from './openapi.ts';
import type { ServerOptions } from './options.ts';
import { pageRoutes } from './page.ts';
import { HttpError, sendProblem } from './problem.ts';
import { only } from './respond.ts';
import type { WatchedSource } from './source.ts';

export interface AppOptions {
  readonly options: ServerOptions;
  readonly source?: WatchedSource;
  /** Elsewhere the server goes by names that it cannot know, and the token protects it. */
  readonly isOnLoopback: boolean;
  readonly token?: string;
  readonly pageDirectory: string;
  readonly log: (line: string) => void;
}

export function createApp({ options, source, isOnLoopback, token, pageDirectory, log }: AppOptions): Express {
  const app = express().disable('x-powered-by').disable('etag');
  app.use('/v1', logRequests(log));
  app.use(secureHeaders, requireSameOrigin);
  if (isOnLoopback) app.use(requireLoopbackHost);

  // Probes have no token, and the page must load before it can ask for one.
  app.all('/healthz', only('GET'), (_request, response) => response.json({ status: 'ok' }));
  app.use(express.static(pageDirectory));
  if (token) app.use(requireToken(token));

  app.all('/openapi.json', only('GET'), (_request, response) => response.json(openApi));
  app.use('/v1', apiRoutes(options, source));
  app.use('/page', pageRoutes(options, source));
  app.use(() => {
    throw new HttpError(404, 'there is no such route; /openapi.json lists them');
  });
  return app.use(sendProblem);
}

/** Neither the body nor the query, which may hold anything. */
function logRequests(log: AppOptions['log']): RequestHandler {
  return ({ method, baseUrl, path }, response, next) => {
    const start = performance.now();
    response.on('finish', () => {
      log(`${method} ${baseUrl}${path} ${response.statusCode} ${Math.round(performance.now() - start)} ms`);
    });
    next();
  };
}
