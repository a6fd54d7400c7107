import type { IncomingMessage, ServerResponse } from 'node:http';
import { limits, MEBIBYTE } from '../support/limits.ts';
import { HttpError } from './problem.ts';

/** Express's own readers take in all of an oversized body before they refuse it. This one refuses at once. */
export async function readBody(request: IncomingMessage, response: ServerResponse): Promise<Buffer<ArrayBuffer>> {
  const { 'content-length': declared, 'content-encoding': encoding = 'identity', expect } = request.headers;
  if (encoding !== 'identity') throw new HttpError(415, 'the body must not be compressed');
  if (Number(declared) > limits.inputBytes) throw tooLarge();
  if (expect) response.writeContinue();

  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    request.on('data', (chunk: Buffer) => {
      length += chunk.length;
      if (length <= limits.inputBytes) chunks.push(chunk);
      else if (chunks.splice(0).length > 0) reject(tooLarge());
    });
    request.on('end', () => resolve(Buffer.concat(chunks.splice(0))));
    request.on('error', () => reject(new HttpError(400, 'the body was cut short')));
  });
}

function tooLarge(): HttpError {
  return new HttpError(413, `the body is larger than the limit of ${limits.inputBytes / MEBIBYTE} MiB`);
}
