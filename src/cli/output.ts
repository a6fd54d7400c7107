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
