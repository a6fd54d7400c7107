import { writeSync } from 'node:fs';
import { ioError } from '../support/errors.ts';

const STDOUT = 1;

/** Writes to the descriptor itself: setting up `process.stdout` takes as long as a small render. */
export async function print(output: string | Uint8Array): Promise<void> {
  const bytes = typeof output === 'string' ? Buffer.from(output) : output;
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(STDOUT, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw ioError(error, 'standard output');
      // A non-blocking pipe is full.
      await new Promise((resolve) => setTimeout(resolve, 1));
    }
  }
}

/** A command returns all its output at once, so that a failure prints nothing. */
export interface Outcome {
  readonly output: string | Uint8Array;
  /** 1 when something was found. Errors are thrown, and exit with 2. */
  readonly exitCode?: 0 | 1;
}

/** Makes a command's action. Actions import their modules when they run, which keeps every command quick to start. */
export function action<Args extends unknown[]>(
  run: (...args: Args) => Promise<Outcome>,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    const { output, exitCode = 0 } = await run(...args);
    await print(output);
    process.exitCode = exitCode;
  };
}
