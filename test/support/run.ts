import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';

export const projectRoot = join(import.meta.dirname, '../..');
export const cliPath = join(projectRoot, 'dist/cli.js');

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
export function run(program: string, args: string[], { input, cwd, env }: RunOptions = {}) {
  return new Promise<RunResult>((resolve, reject) => {
    const child = spawn(program, args, { cwd, env: { ...process.env, ...ownEnvironment, ...env } });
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

/** Runs the built command. */
export const unflap = (args: string[], options?: RunOptions) => run(process.execPath, [cliPath, ...args], options);

/** The standard output of a run that must succeed. */
export async function outputOf(running: Promise<RunResult>) {
  const { status, stdout, stderr } = await running;
  if (status !== 0) throw new Error(`exit ${status}: ${stderr}`);
  return stdout;
}

export const jsonLines = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

const folders: string[] = [];
afterAll(() => {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
});

/** A temporary folder with these files in it, removed after the test file. */
export function folderWith(files: Record<string, string | Uint8Array> = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'unflap-test-')));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** No test touches the developer's own remembered values or chart cache. */
const ownEnvironment = { NODE_EXTRA_CA_CERTS: undefined, XDG_STATE_HOME: folderWith(), XDG_CACHE_HOME: folderWith() };
