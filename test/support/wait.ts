import { setTimeout as sleep } from 'node:timers/promises';

class GaveUp extends Error {}

interface WaitOptions {
  seconds?: number;
  /** What helps to see why the wait failed. */
  explain?: () => string | Promise<string>;
}

/** The first truthy result of `check`. An error that it throws ends the wait. */
export async function waitFor<T>(what: string, check: () => T, { seconds = 90, explain }: WaitOptions = {}) {
  const deadline = Date.now() + seconds * 1000;
  try {
    for (let pause = 25; Date.now() < deadline; pause = Math.min(pause * 1.5, 400)) {
      const result = await check();
      if (result) return result as Exclude<NonNullable<Awaited<T>>, false>;
      await sleep(pause);
    }
    throw new Error(`${seconds} seconds have passed`);
  } catch (cause) {
    if (cause instanceof GaveUp) throw cause;
    throw new GaveUp(`Gave up waiting for ${what}: ${(cause as Error).message}\n${(await explain?.()) ?? ''}`, {
      cause,
    });
  }
}
