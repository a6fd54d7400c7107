import { createHash, timingSafeEqual } from 'node:crypto';
import type { RequestHandler } from 'express';
import { HttpError } from './problem.ts';

/** By its spelling alone: any other name could be made to resolve elsewhere. */
export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

export const secureHeaders: RequestHandler = (_request, response, next) => {
  response.set({
    'Cache-Control': 'no-store',
    'Content-Security-Policy': "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    'Cross-Origin-Resource-Policy': 'same-origin',
    'X-Content-Type-Options': 'nosniff',
  });
  next();
};

/** Stops DNS rebinding, where a site points its own name at 127.0.0.1. The port is free, so tunnels work. */
export const requireLoopbackHost: RequestHandler = (request, _response, next) => {
  if (!isLoopback(request.hostname ?? '')) throw new HttpError(403, 'the Host header must name a loopback address');
  next();
};

export const requireSameOrigin: RequestHandler = ({ headers: { origin, host } }, _response, next) => {
  if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`) {
    throw new HttpError(403, 'requests from other origins are refused');
  }
  next();
};

export function requireToken(token: string): RequestHandler {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  const expected = digest(token);
  return (request, response, next) => {
    const given = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
    if (given === undefined || !timingSafeEqual(digest(given), expected)) {
      response.set('WWW-Authenticate', 'Bearer');
      throw new HttpError(401, given === undefined ? 'a bearer token is required' : 'the bearer token is wrong');
    }
    next();
  };
}
