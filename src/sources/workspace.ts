import { lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { ioError, UnflapError } from '../support/errors.ts';
import { realPath } from '../support/paths.ts';
import { timeoutSeconds } from '../support/timeout.ts';
import { findProgram, searchPath } from './program.ts';

export interface RunOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string;
}

const PREFIX = 'unflap-render-';
const LONGEST_TIMEOUT_MS = 3_600_000;
/** Far more than the longest render, in case the clock is set meanwhile. */
const ABANDONED_AFTER_MS = 6 * LONGEST_TIMEOUT_MS;
const SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

const open = new Set<Workspace>();

/** Cleans up, then raises the signal again unless something else handles it. */
function onSignal(signal: NodeJS.Signals): void {
  for (const workspace of open) workspace.close();
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

/** One render's scratch folder, programs and deadline. It costs nothing until it is used. */
export class Workspace {
  readonly #started = Date.now();
  #opened: { folder: string; controller: AbortController; timer: NodeJS.Timeout } | undefined;
  #isClosed = false;

  /** A path in the scratch folder, which only this user can enter. */
  path(...names: string[]): string {
    return join(this.#open().folder, ...names);
  }

  /** Aborts at the deadline, and when the render ends. */
  get signal(): AbortSignal {
    return this.#open().controller.signal;
  }

  write(name: string, content: string | Uint8Array): string {
    const path = this.path(name);
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
    } catch (error) {
      throw ioError(error, path);
    }
    return path;
  }

  /** Runs a program from PATH, in a home of its own and with nothing of our environment. */
  async run(program: string, args: readonly string[], { cwd, env, input }: RunOptions = {}): Promise<string> {
    const { runProcess } = await import('./process.ts');
    const path = findProgram(program);
    const home = this.path();
    const base = { PATH: searchPath().join(delimiter), HOME: home, TMPDIR: home };
    return runProcess(path, args, { cwd: cwd ?? home, env: { ...base, ...env }, input, signal: this.signal });
  }

  close(): void {
    this.#isClosed = true;
    if (!this.#opened) return;
    const { folder, controller, timer } = this.#opened;
    this.#opened = undefined;
    clearTimeout(timer);
    controller.abort('because the render was ended');
    remove(folder);
    open.delete(this);
    if (open.size === 0) for (const signal of SIGNALS) process.off(signal, onSignal);
  }

  #open(): { folder: string; controller: AbortController } {
    if (this.#isClosed) throw new UnflapError('renderer', 'the render was ended');
    if (this.#opened) return this.#opened;
    const seconds = timeoutSeconds();
    const folder = makeFolder();
    if (open.size === 0) for (const signal of SIGNALS) process.on(signal, onSignal);
    open.add(this);
    const controller = new AbortController();
    const timer = setTimeout(
      () => controller.abort(`after ${seconds} s, the limit that UNFLAP_TIMEOUT sets for a render`),
      this.#started + seconds * 1000 - Date.now(),
    );
    this.#opened = { folder, controller, timer };
    return this.#opened;
  }
}

/** However `use` ends, no process or file outlives it. */
export async function withWorkspace<T>(use: (workspace: Workspace) => Promise<T>): Promise<T> {
  const workspace = new Workspace();
  try {
    return await use(workspace);
  } finally {
    workspace.close();
  }
}

function makeFolder(): string {
  const parent = realPath(tmpdir());
  try {
    const folder = mkdtempSync(join(parent, PREFIX));
    // A render that got SIGKILL could not remove its own. Ages go by the file system's clock, as ours may be off.
    const now = lstatSync(folder).mtimeMs;
    for (const name of readdirSync(parent).filter((entry) => entry.startsWith(PREFIX))) {
      const stats = lstatSync(join(parent, name), { throwIfNoEntry: false });
      const isOurs = stats !== undefined && stats.uid === process.getuid?.();
      if (isOurs && now - stats.mtimeMs > ABANDONED_AFTER_MS) remove(join(parent, name));
    }
    return folder;
  } catch (error) {
    throw ioError(error, parent);
  }
}

function remove(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
