import type { ErrorCode } from '../support/errors.ts';
import type { Archive } from './archive.ts';
import type { Request } from './upload.ts';

/** One render, as the server hands it to a worker. */
export interface Job extends Request {
  readonly archive: Archive;
  /** Holds all that the render writes. The server removes it. */
  readonly folder: string;
}

export interface Rendered {
  /** One JSON object on each line. */
  readonly output: Buffer;
}

/** A worker's answer. An error without a code is a fault of the program. */
export type Reply = ({ rendered: Rendered } | { error: { code: ErrorCode | undefined; message: string } }) & {
  /** The worker's own memory after the render. */
  readonly bytes: number;
};
