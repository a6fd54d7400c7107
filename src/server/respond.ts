import { createHash } from 'node:crypto';
import type { RequestHandler, Response } from 'express';
import type { KubeObject } from '../manifest/value.ts';
import { type OutputFormat, toJson, writeObjects } from '../manifest/write.ts';
import { type Evaluation, objectsOf } from '../rules/evaluation.ts';
import { HttpError } from './problem.ts';

export function only(method: 'GET' | 'POST'): RequestHandler {
  const allowed = method === 'GET' ? ['GET', 'HEAD'] : [method];
  return (request, response, next) => {
    if (allowed.includes(request.method)) return next();
    response.set('Allow', allowed.join(', '));
    throw new HttpError(405, `this route takes ${method}`);
  };
}

/** Unlike `response.json`, this keeps 64-bit integers. */
export function sendJson(response: Response, value: unknown): void {
  response.type('json').send(`${toJson(value)}\n`);
}

const WRITERS: Readonly<Record<string, (objects: KubeObject[]) => string>> = {
  'application/yaml': (objects) => writeObjects(objects, 'yaml'),
  'text/yaml': (objects) => writeObjects(objects, 'yaml'),
  'application/x-yaml': (objects) => writeObjects(objects, 'yaml'),
  'application/x-ndjson': (objects) => writeObjects(objects, 'json'),
  // Several objects are one JSON document only as a List.
  'application/json': (items) => `${toJson({ apiVersion: 'v1', kind: 'List', items })}\n`,
};

/** `format` is what a request gets that accepts anything. */
export function sendObjects(response: Response, evaluations: readonly Evaluation[], format?: OutputFormat): void {
  const types = Object.keys(WRITERS);
  const type = response.req.accepts(format === 'json' ? ['application/x-ndjson', ...types] : types) || '';
  const write = WRITERS[type];
  if (!write) throw new HttpError(406, `Accept must allow one of: ${types.join(', ')}`);
  const body = Buffer.from(write(objectsOf(evaluations)));
  response.set('ETag', `"${createHash('sha256').update(body).digest('hex')}"`);
  response.vary('Accept').type(`${type}; charset=utf-8`).send(body);
}
