import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { cliPath, projectRoot, type RunOptions } from '../support/run.ts';

export const backup = readFileSync(join(projectRoot, 'examples/plain/backup.yaml'), 'utf8');

/** The example as a cluster stores it, but with another image. */
export const liveBackup = backup
  .replace(/^ +(?:value: ""|redOnlyRootFilesystem: null)\n/gm, '')
  .replace('cpu: 0.5', 'cpu: 500m')
  .replace('backup:2.1', 'backup:2.0');

export const secret = (password: string) =>
  `apiVersion: v1\nkind: Secret\nmetadata: {name: login, labels: null}\nstringData: {password: ${password}}\n`;

export const configMap = (name: string, data = '{}') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${JSON.stringify(name)}}\ndata: ${data}\n`;

const children: ChildProcess[] = [];
afterAll(() => {
  for (const child of children) child.kill();
});

/** Starts the built command on a free port. It is stopped after the test file. */
export async function serve(args: string[] = [], { cwd, env, input }: RunOptions = {}) {
  const child = spawn(process.execPath, [cliPath, 'serve', '--port', '0', ...args], {
    cwd,
    env: { ...process.env, UNFLAP_TOKEN: undefined, ...env },
  });
  children.push(child);
  child.stdin.end(input);
  let log = '';
  child.stderr.on('data', (text) => {
    log += text;
  });
  const exited = once(child, 'close').then(([status]) => status);
  const [line] = await Promise.race([once(child.stdout, 'data'), exited.then(() => [])]);
  const url = /http:\S+/.exec(String(line))?.[0];
  if (!url) throw new Error(`the server did not start: ${log}`);
  return { url, child, exited, log: () => log };
}
