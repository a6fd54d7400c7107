import type { DesiredState } from '../pipeline/desired-state.ts';
import type { ClusterFacts } from '../plugin/cluster.ts';
import type { ErrorCode } from '../support/errors.ts';
import type { Archive } from './archive.ts';
import type { FileDigests } from './file-digests.ts';
import type { Request } from './upload.ts';

/** One render, as the server hands it to a worker. */
export interface Job extends Request {
  readonly archive: Archive;
  /** Holds all that the render writes. The server removes it. */
  readonly folder: string;
  readonly cluster: ClusterFacts | undefined;
}

export interface Rendered extends DesiredState {
  /** What else must be unchanged to reuse this output. Absent if it cannot be reused. */
  readonly reuse: (FileDigests & { readonly usesRevision: boolean }) | undefined;
}

/** A worker's answer. An error without a code is a bug in unflap. */
export type Reply = ({ rendered: Rendered } | { error: { code: ErrorCode | undefined; message: string } }) & {
  /** The worker's own memory after the render. */
  readonly bytes: number;
};
