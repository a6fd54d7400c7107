import { STATUS_CODES } from 'node:http';
import type { ErrorRequestHandler } from 'express';
import { type ErrorCode, type Location, UnflapError } from '../support/errors.ts';

/** RFC 9457 problem details. */
export interface Problem extends Partial<Location> {
  readonly type: 'about:blank';
  readonly title: string;
  readonly status: number;
  readonly detail: string;
  /** The pipeline's own code, where the failure is the pipeline's. */
  readonly code?: ErrorCode;
}

/** A failure whose status the server chooses. */
export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, problem: string | UnflapError) {
    super(String(problem instanceof UnflapError ? problem.reason : problem), { cause: problem });
    this.status = status;
  }
}

export const sendProblem: ErrorRequestHandler = (error, _request, response, _next) => {
  const problem = toProblem(error);
  response.status(problem.status).type('application/problem+json').json(problem);
};

export function toProblem(error: unknown): Problem {
  const { status, message, cause } = toHttpError(error);
  return {
    type: 'about:blank',
    title: STATUS_CODES[status] ?? '',
    status,
    detail: message,
    ...(cause instanceof UnflapError && { code: cause.code, ...cause.location }),
  };
}

function toHttpError(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof UnflapError) return new HttpError(['usage', 'syntax'].includes(error.code) ? 400 : 422, error);
  // A message that is not ours may quote the input.
  return new HttpError(500, 'unflap failed unexpectedly; the same input on the command line shows why');
}
