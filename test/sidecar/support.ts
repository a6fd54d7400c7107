import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { attempt } from '../../src/support/attempt.ts';
import { pathWith } from '../support/needs.ts';
import { cliPath, folderWith, jsonLines } from '../support/run.ts';
import { waitFor } from '../support/wait.ts';
import { archiveOf, type Call, callPlugin, type Entry, metricsAt } from './client.ts';

export const configMap = (data: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: settings }\ndata: ${data}\n`;

export const commit = (digit: string) => ({ ARGOCD_APP_REVISION: digit.repeat(40) });

export const parameters = (list: object[]) => ({ ARGOCD_APP_PARAMETERS: JSON.stringify(list) });

/** `unflap sidecar`, until the end of the test. */
export async function givenSidecar(env: Record<string, string> = {}, args: string[] = [], folder = folderWith()) {
  const child = spawn(process.execPath, [cliPath, 'sidecar', ...args], {
    env: {
      PATH: pathWith('helm3', 'kustomize'),
      HOME: folder,
      TMPDIR: folder,
      ARGOCD_PLUGINSOCKFILEPATH: folder,
      UNFLAP_METRICS_ADDRESS: '127.0.0.1:0',
      UNFLAP_STATE_DIR: join(folder, 'state'),
      ...env,
    },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  onTestFinished(async () => void (child.kill('SIGKILL') && (await exited)));
  let text = '';
  child.stdout.setEncoding('utf8').on('data', (more) => {
    text += more;
  });
  const log = () => jsonLines(text.slice(0, text.lastIndexOf('\n') + 1));
  const { socket, metrics: url } = await waitFor('the sidecar to start', () => {
    if (child.exitCode !== null) throw new Error('it has exited');
    return log()[0];
  });

  async function render(files: Record<string, string> | Entry[], { env: own, ...call }: Partial<Call> = {}) {
    const env = { ARGOCD_APP_NAME: 'shop', ARGOCD_APP_NAMESPACE: 'shop', ...commit('a'), ...own };
    const { manifests } = await callPlugin(socket, 'generateManifest', { archive: archiveOf(files), env, ...call });
    return manifests.map((manifest: Buffer) => JSON.parse(manifest.toString()));
  }

  /** The log lines of the renders, once there are this many. */
  const renders = (count: number) =>
    waitFor(`${count} renders to be logged`, () => {
      const lines = log().filter(({ msg }) => msg === 'render');
      return lines.length >= count && lines;
    });

  return { child, exited, folder, socket, url, log, render, renders, metrics: () => metricsAt(`${url}/metrics`) };
}

/** A stand-in for Kustomize that runs `script`, having noted its own process and its worker's. */
export function givenRenderer(script: string) {
  const folder = folderWith({
    kustomize: {
      executable: `#!${process.execPath}
        const fs = require('node:fs');
        fs.writeFileSync(__dirname + '/pids', JSON.stringify({ renderer: process.pid, worker: process.ppid }));
        ${script}`,
    },
  });
  return {
    folder,
    env: { PATH: `${folder}:${process.env.PATH}` },
    source: { 'kustomization.yaml': 'resources: []\n' },
    started: (): Promise<{ renderer: number; worker: number }> =>
      waitFor('the renderer to start', () => attempt(() => JSON.parse(readFileSync(join(folder, 'pids'), 'utf8')))),
  };
}

export const untilGone = (pid: number) =>
  waitFor(
    `process ${pid} to end`,
    () => !/\) [^Z]/.test(attempt(() => readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? ''),
  );
