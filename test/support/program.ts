import { spawn } from 'node:child_process';

export interface RunOptions {
  input?: string | Uint8Array;
  cwd?: string;
  /** Laid over the test's own environment. */
  env?: Record<string, string | undefined>;
}

export interface RunResult {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Asynchronous, so that servers in the test's own process keep answering. */
export function runProgram(program: string, args: string[], { input, cwd, env }: RunOptions = {}) {
  return new Promise<RunResult>((resolve, reject) => {
    const child = spawn(program, args, {
      cwd,
      env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, KUBERNETES_SERVICE_HOST: undefined, ...env },
    });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        output[stream] += text;
      });
    }
    child.on('error', reject).on('close', (status) => resolve({ status, ...output }));
    // A program that refuses its input closes the pipe early.
    child.stdin.on('error', () => {}).end(input);
  });
}

/** The standard output of a run that must succeed. */
export async function outputOf(running: Promise<RunResult>) {
  const { status, stdout, stderr } = await running;
  if (status !== 0) throw new Error(`exit ${status}: ${stderr}`);
  return stdout;
}
