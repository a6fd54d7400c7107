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

/** The median milliseconds of each piece of work. They take turns, after one round that is not counted. */
export async function medians(works: Work[], rounds: number): Promise<number[]> {
  const samples = works.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, work] of works.entries()) {
      const start = performance.now();
      await work();
      if (round > 0) samples[index]?.push(performance.now() - start);
    }
  }
  return samples.map((times) => times.sort((a, b) => a - b)[Math.floor(times.length / 2)] ?? Number.NaN);
}

export async function twoAtATime(works: Work[]): Promise<void> {
  const queue = works.values();
  async function drain(): Promise<void> {
    for (const work of queue) await work();
  }
  await Promise.all([drain(), drain()]);
}
