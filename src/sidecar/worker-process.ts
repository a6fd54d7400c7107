import { type ChildProcess, fork } from 'node:child_process';
import { attempt } from '../support/attempt.ts';
import { UnflapError } from '../support/errors.ts';
import { MEBIBYTE } from '../support/limits.ts';
import type { Job, Reply } from './job.ts';

/** The script and the arguments that run `work`. */
export type WorkerCommand = readonly [script: string, ...args: string[]];

/** The server's handle on one worker. It leads a process group, which its renderers join. */
export class WorkerProcess {
  readonly #child: ChildProcess;
  #pending: { resolve(reply: Reply): void; reject(reason: unknown): void } | undefined;
  #stopReason: unknown;
  /** Resolves when the process is gone. */
  readonly exited: Promise<void>;

  constructor([script, ...args]: WorkerCommand, heapBytes: number) {
    this.#child = fork(script, args, {
      detached: true,
      serialization: 'advanced',
      // Standard output is the server's log.
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      execArgv: [`--max-old-space-size=${heapBytes / MEBIBYTE}`],
    });
    this.#child.on('message', (reply: Reply) => {
      if (this.isStopped) return;
      this.#pending?.resolve(reply);
      this.#pending = undefined;
    });
    this.exited = new Promise((resolve) => {
      const end = (how: string): void => {
        this.stop(new UnflapError('renderer', `the process of this render ${how}`));
        this.#pending?.reject(this.#stopReason);
        resolve();
      };
      this.#child.on('error', (error) => end(`failed: ${error.message}`));
      this.#child.on('exit', (status, signal) => end(signal ? `was killed by ${signal}` : `exited with ${status}`));
    });
  }

  /** 0 if it could not be started. */
  get group(): number {
    return this.#child.pid ?? 0;
  }

  get isBusy(): boolean {
    return this.#pending !== undefined;
  }

  get isStopped(): boolean {
    return this.#stopReason !== undefined;
  }

  run(job: Job): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.#pending = { resolve, reject };
      this.#child.send(job);
    });
  }

  /** Kills it and all that it started. A render under way fails with `reason`. */
  stop(reason: unknown = new UnflapError('renderer', 'the sidecar is stopping')): void {
    if (this.isStopped) return;
    this.#stopReason = reason;
    if (this.group) attempt(() => process.kill(-this.group, 'SIGKILL'));
  }
}
