import { type ChildProcess, spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { attempt } from '../support/attempt.ts';
import { messageOf, UnflapError } from '../support/errors.ts';
import { MEBIBYTE } from '../support/limits.ts';
import { checkInputSize, decodeText } from '../support/text.ts';
import { maskQuotedValues } from './quoted-values.ts';

interface ProcessOptions {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly input?: string;
  /** Kills the program and all that it started. The reason ends the message: "helm was stopped ...". */
  readonly signal: AbortSignal;
}

/** More is kept than shown, because masking a value needs the words before it. */
const READ_ERROR_TEXT = 4 * MEBIBYTE;
const SHOWN_ERROR_TEXT = 16_384;

/** The program's whole output, or an error with its own message. */
export function runProcess(
  path: string,
  args: readonly string[],
  { cwd, env, input, signal }: ProcessOptions,
): Promise<string> {
  const name = basename(path);
  const failure = (reason: string): UnflapError => new UnflapError('renderer', `${name} ${reason}`);
  return new Promise<Buffer>((resolve, reject) => {
    if (signal.aborted) throw failure(`was stopped ${signal.reason}`);
    if (args.some((arg) => arg.includes('\0'))) throw failure('cannot be given an option that holds a NUL character');
    // The child stays in our process group, so Argo CD kills it too when it kills us.
    const child = spawn(path, args, { cwd, env });
    // A program that fails early closes its input, and its exit code says more.
    child.stdin.on('error', () => {}).end(input);
    const chunks: Buffer[] = [];
    let [size, errorText] = [0, ''];

    const stop = (error: unknown): void => {
      killTree(child);
      reject(error);
    };
    const onAbort = (): void => stop(failure(`was stopped ${signal.reason}`));
    signal.addEventListener('abort', onAbort);

    child.stdout.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      try {
        checkInputSize(size, `the output of ${name}`);
      } catch (error) {
        stop(error);
      }
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      errorText = (errorText + text).slice(-READ_ERROR_TEXT);
    });
    child.on('error', (error) => reject(failure(`could not be started: ${messageOf(error)}`)));
    child.on('close', (status, killedBy) => {
      signal.removeEventListener('abort', onAbort);
      if (status === 0) return resolve(Buffer.concat(chunks));
      const outcome = killedBy ? `was killed by ${killedBy}` : `failed with exit code ${status}`;
      reject(
        failure([outcome, maskQuotedValues(errorText).slice(-SHOWN_ERROR_TEXT).trim()].filter(Boolean).join(': ')),
      );
    });
  }).then((output) => decodeText(output, `the output of ${name}`));
}

function killTree(child: ChildProcess): void {
  child.stdout?.destroy();
  child.stderr?.destroy();
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  const parents = parentsByProcess();
  const tree = [child.pid];
  for (const pid of tree) for (const [other, parent] of parents) if (parent === pid) tree.push(other);
  for (const pid of tree) attempt(() => process.kill(pid, 'SIGKILL'));
}

/** Empty on a system without /proc. */
function parentsByProcess(): [number, number][] {
  const pids = attempt(() => readdirSync('/proc').filter((entry) => /^\d+$/.test(entry))) ?? [];
  return pids.map((pid) => {
    const status = attempt(() => readFileSync(`/proc/${pid}/status`, 'utf8')) ?? '';
    return [Number(pid), Number(/^PPid:\s*(\d+)/m.exec(status)?.[1])];
  });
}
