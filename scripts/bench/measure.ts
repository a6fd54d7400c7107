import { spawn } from 'node:child_process';
import { once } from 'node:events';

export type Work = () => Promise<unknown>;

/** Runs a program to its end, reading its output as a pipe's other end would. Gives its standard error. */
export async function run(
  program: string,
  args: string[],
  options: { cwd?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<string> {
  // Node reads this file at every start, which would slow both sides of some ratios and hide a gap.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...options.env };
  const child = spawn(program, args, { cwd: options.cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  child.stdout.resume();
  const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
  // check and diff exit with 1 when they find something.
  if (status !== 0 && !(status === 1 && stderr.length === 0))
    throw new Error(`${program} ${args.join(' ')}: ${stderr}`);
  return stderr.join('');
}

/** Does the work, and gives the milliseconds that count. */
export type Measurement = () => Promise<number>;

export function timed(work: Work): Measurement {
  return async () => {
    const start = performance.now();
    await work();
    return performance.now() - start;
  };
}

/** The median of each measurement. They take turns, after one round that is not counted. */
export async function medians(measurements: Measurement[], rounds: number): Promise<number[]> {
  const samples = measurements.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, measure] of measurements.entries()) {
      const time = await measure();
      if (round > 0) samples[index]?.push(time);
    }
  }
  return samples.map(median);
}

export function median(samples: readonly number[]): number {
  return samples.toSorted((a, b) => a - b)[Math.floor(samples.length / 2)] ?? Number.NaN;
}
