import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { type Files, temporaryFolder } from './files.ts';
import { waitFor } from './wait.ts';

export type Flags = Record<string, string | number | boolean>;
export type Servers = ReturnType<typeof serverGroup>;

interface Command {
  program: string;
  args: string[];
  /** The whole environment: nothing is inherited. */
  env?: Record<string, string | undefined>;
}

export const asArguments = (flags: Flags) => Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);

const givenPorts = new Set<number>();

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  // A port that was given out looks free until its server has started.
  if (givenPorts.has(port)) return freePort();
  givenPorts.add(port);
  return port;
}

export const logOf = (folder: string, name: string) =>
  readFileSync(join(folder, `${name}.log`), 'utf8')
    .split('\n')
    .filter(Boolean);

/** Servers that share a temporary folder, with a log for each. Neither they nor the folder outlive this process. */
export function serverGroup(files: Files = {}) {
  const folder = temporaryFolder(files);
  const running = new Map<string, ChildProcess>();
  const reaper = spawn(process.execPath, [join(import.meta.dirname, 'reaper.js')], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const tellReaper = () =>
    reaper.stdin.write(
      `${JSON.stringify({ groups: [...running.values()].map(({ pid }) => pid), folders: [folder] })}\n`,
    );
  tellReaper();

  async function start(name: string, { program, args, env = {} }: Command) {
    const log = openSync(join(folder, `${name}.log`), 'a');
    const child = spawn(program, args, { cwd: folder, env, detached: true, stdio: ['ignore', log, log] });
    closeSync(log);
    await once(child, 'spawn');
    running.set(name, child);
    tellReaper();
    child.on('exit', () => {
      running.delete(name);
      tellReaper();
    });
  }

  /** Kills a server, and the programs that it was running. */
  async function kill(name: string) {
    const child = running.get(name);
    if (!child?.pid) return;
    process.kill(-child.pid, 'SIGKILL');
    await once(child, 'exit');
  }

  function ready(name: string, answers: () => unknown) {
    const check = () => {
      if (!running.has(name)) throw new Error('it has exited');
      return answers();
    };
    const explain = () => logOf(folder, name).slice(-20).join('\n');
    return waitFor(`${name} to start`, check, { seconds: 150, explain });
  }

  async function stop() {
    await Promise.all([...running.keys()].map(kill));
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    reaper.stdin.end();
  }

  return { folder, start, ready, kill, stop };
}
