import pLimit, { type LimitFunction } from 'p-limit';
import { UnflapError } from '../support/errors.ts';
import { MEBIBYTE } from '../support/limits.ts';
import type { Job, Rendered } from './job.ts';
import { memoryOf, memoryOfGroups } from './memory-use.ts';
import type { Limits } from './settings.ts';
import { type WorkerCommand, WorkerProcess } from './worker-process.ts';

const MEMORY_CHECK_MS = 50;
/** Past this share of the container's memory, the largest render is stopped before the kernel stops them all. */
const CONTAINER_SHARE = 0.85;
/** A worker that uses more than this after a render is replaced. */
const RETIRE_BYTES = 256 * MEBIBYTE;
/** Lets the worker time out first, because its error can name the program that hung. */
const DEADLINE_GRACE_MS = 1000;

/** Warm worker processes, so that a render which crashes, hangs or takes too much memory fails alone. */
export class Pool {
  readonly #command: WorkerCommand;
  readonly #limits: Limits;
  readonly #turns: LimitFunction;
  readonly #workers = new Set<WorkerProcess>();
  #watch: NodeJS.Timeout | undefined;

  constructor(command: WorkerCommand, limits: Limits) {
    this.#command = command;
    this.#limits = limits;
    this.#turns = pLimit(limits.renders);
    this.#start();
  }

  get running(): number {
    return this.#turns.activeCount;
  }

  get waiting(): number {
    return this.#turns.pendingCount;
  }

  /** Of the server, its workers and their renderers. */
  get bytes(): number {
    return this.#measure().total;
  }

  render(job: Job, signal: AbortSignal): Promise<Rendered> {
    return this.#turns(async () => {
      signal.throwIfAborted();
      // Prefer the oldest worker: V8 has optimized it the most.
      const worker = [...this.#workers].find(({ isBusy, isStopped }) => !isBusy && !isStopped) ?? this.#start();
      const { renderSeconds, renderBytes } = this.#limits;
      const late = `the render was stopped after ${renderSeconds} s, the limit that UNFLAP_TIMEOUT sets`;
      const deadline = setTimeout(
        () => worker.stop(new UnflapError('limit', late)),
        renderSeconds * 1000 + DEADLINE_GRACE_MS,
      );
      const cancel = (): void => worker.stop(signal.reason);
      signal.addEventListener('abort', cancel);
      this.#watch ??= setInterval(() => this.#checkMemory(), MEMORY_CHECK_MS);
      try {
        const reply = await worker.run(job);
        if (reply.bytes > Math.min(RETIRE_BYTES, renderBytes * 0.75)) {
          worker.stop();
          this.#start();
        }
        if ('rendered' in reply) return reply.rendered;
        const { code, message } = reply.error;
        if (code) throw new UnflapError(code, message);
        // After an unexpected error, the worker's state is unknown.
        worker.stop();
        throw new Error(message);
      } finally {
        clearTimeout(deadline);
        signal.removeEventListener('abort', cancel);
      }
    });
  }

  async close(): Promise<void> {
    clearInterval(this.#watch);
    this.#turns.clearQueue();
    for (const worker of this.#workers) worker.stop();
    await Promise.all([...this.#workers].map(({ exited }) => exited));
  }

  #start(): WorkerProcess {
    const worker = new WorkerProcess(this.#command, this.#limits.renderBytes);
    this.#workers.add(worker);
    void worker.exited.then(() => this.#workers.delete(worker));
    return worker;
  }

  #measure(): { total: number; busy: { worker: WorkerProcess; bytes: number }[] } {
    const workers = [...this.#workers].filter(({ group, isStopped }) => group && !isStopped);
    const groups = memoryOfGroups(workers.map(({ group }) => group));
    return {
      total: [...groups.values()].reduce((sum, bytes) => sum + bytes, memoryOf(process.pid)),
      busy: workers.filter(({ isBusy }) => isBusy).map((worker) => ({ worker, bytes: groups.get(worker.group) ?? 0 })),
    };
  }

  #checkMemory(): void {
    if (this.running === 0) {
      clearInterval(this.#watch);
      this.#watch = undefined;
      return;
    }
    const { total, busy } = this.#measure();
    const [largest] = busy.sort((left, right) => right.bytes - left.bytes);
    if (!largest) return;
    const stop = (reason: string): void =>
      largest.worker.stop(new UnflapError('limit', `the render was stopped ${reason}`));
    const { renderBytes } = this.#limits;
    if (largest.bytes > renderBytes) {
      stop(`at ${renderBytes / MEBIBYTE} MiB of memory, the limit that UNFLAP_MAX_RENDER_MIB sets`);
    } else if (total > CONTAINER_SHARE * (process.constrainedMemory() || Infinity)) {
      stop(
        "because the sidecar was near its container's memory limit, and this was its largest render; raise that limit, or lower UNFLAP_MAX_RENDERS",
      );
    }
  }
}
