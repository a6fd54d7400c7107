export type ErrorCode =
  | 'usage'
  | 'io'
  | 'syntax'
  | 'invalid-manifest'
  | 'limit'
  | 'config'
  | 'parameter'
  | 'confinement'
  | 'renderer'
  | 'chart'
  | 'empty-output'
  | 'migration'
  | 'state'
  | 'cluster';

/** A place in the user's input. Lines and columns count from 1. */
export interface Location {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
}

export function formatLocation({ file, line, column }: Location): string {
  return [file, line, column].filter((part) => part !== undefined).join(':');
}

/** A failure that the user can act on. Its message never holds a manifest's values. */
export class UnflapError extends Error {
  override readonly name = 'UnflapError';
  readonly code: ErrorCode;
  /** The message without the location. */
  readonly reason: string;
  readonly location: Location | undefined;

  constructor(code: ErrorCode, reason: string, location?: Location) {
    super(location ? `${formatLocation(location)}: ${reason}` : reason);
    this.code = code;
    this.reason = reason;
    this.location = location;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Names the file once, and the cause without Node's code and system call. */
export function ioError(error: unknown, file: string): UnflapError {
  if (error instanceof UnflapError) return error;
  return new UnflapError('io', messageOf(error).replace(/^E[A-Z]+: (.*?), \w+(?: '.*)?$/s, '$1'), { file });
}
