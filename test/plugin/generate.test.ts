import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { configMap, echoChart, type Request, under, unpack } from '../sources/support.ts';
import { describeWith, pathWith, toolPath } from '../support/needs.ts';
import { cliPath, folderWith, jsonLines, outputOf, projectRoot, run, unflap } from '../support/run.ts';

const [program, ...args] = parse(readFileSync(join(projectRoot, 'plugin.yaml'), 'utf8')).spec.generate.command;

/** A request, and a sidecar whose `helm` may be a script. */
function sidecar(request: Request, helmScript?: string) {
  const { cwd, env } = unpack(request);
  const [bin, scratch] = [folderWith(), folderWith()];
  symlinkSync(cliPath, join(bin, 'unflap'));
  if (helmScript) writeFileSync(join(bin, 'helm'), `#!/bin/sh\n${helmScript}\n`, { mode: 0o755 });
  const PATH = [bin, dirname(process.execPath), pathWith('helm3', 'kustomize')].join(':');
  return { bin, scratch, cwd, env: { PATH, TMPDIR: scratch, UNFLAP_STATE_DIR: folderWith(), ...env } };
}

const generate = (request: Request, helmScript?: string) => run(program, args, sidecar(request, helmScript));
const failure = (message: string) => ({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
const chart = { files: under('app', echoChart('shop')) };

for (const helm of ['helm3', 'helm4'] as const) {
  describeWith([helm], `the example chart on ${helm}`, () => {
    test('gives the same objects through a pipe, through render and through the plugin', async () => {
      const example = join(projectRoot, 'examples/chart');
      const flags = ['--namespace', 'retail', '--kube-version', '1.33.4'];
      const input = await outputOf(run(toolPath(helm), ['template', 'shop', example, ...flags]));
      const piped = await outputOf(unflap(['render', '-', '-o', 'json', ...flags], { input }));
      expect(jsonLines(piped).length).toBeGreaterThan(1);

      const env = { PATH: pathWith(helm) };
      expect(await outputOf(unflap(['render', example, '--name', 'shop', '-o', 'json', ...flags], { env }))).toBe(
        piped,
      );

      const plugin = sidecar({ files: {} });
      await outputOf(run('cp', ['-R', `${example}/.`, plugin.cwd]));
      plugin.env.PATH = `${dirname(toolPath(helm))}:${plugin.env.PATH}`;
      expect(await outputOf(run(program, args, plugin))).toBe(piped);
      expect(readdirSync(plugin.scratch)).toEqual([]);
    });
  });
}

describeWith(['helm3', 'kustomize'], 'output that Argo CD would prune against', () => {
  test.each([
    ['a directory', { 'app/README.md': 'Nothing here.' }],
    ['a chart', { ...chart.files, 'app/templates/echo.yaml': '# Turned off.' }],
    ['a kustomization', { 'app/kustomization.yaml': 'resources: []\nnamespace: a' }],
  ])('%s without objects is an error, unless allow-empty is set', async (_, files) => {
    expect(await generate({ files })).toEqual(failure('yields no objects'));
    const parameters = [{ name: 'allow-empty', string: 'true' }];
    expect(await generate({ files, parameters })).toEqual({ status: 0, stdout: '', stderr: '' });
  });

  test('a kustomization wins over a chart', async () => {
    const files = { ...chart.files, 'app/kustomization.yaml': 'resources: [a.yaml]', 'app/a.yaml': configMap('a') };
    expect(jsonLines(await outputOf(generate({ files })))).toMatchObject([{ metadata: { name: 'a' } }]);
  });
});

describe('a renderer', () => {
  const half = `echo '${configMap('half')}'`;
  const isRunning = (pid: string) =>
    existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  /** Starts a child of its own, notes both processes, and ignores TERM. */
  const hanging = `trap '' TERM; ${half}; sleep 600 & echo $$ $! > "$0.new"; mv "$0.new" "$0.pids"; wait`;

  async function expectNothingLeft({ bin, scratch }: { bin: string; scratch: string }) {
    const pids = readFileSync(join(bin, 'helm.pids'), 'utf8').trim().split(' ');
    await vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), 20_000);
    expect(readdirSync(scratch)).toEqual([]);
  }

  test.each([
    ['fails', 'echo "no such value" >&2; exit 1', 'helm failed with exit code 1: no such value'],
    ['is killed', 'kill -9 $$', 'helm was killed by SIGKILL'],
    ['prints without end', 'yes', 'the output of helm: larger than the limit of 64 MiB'],
  ])('that %s halfway gives no output', async (_, script, message) => {
    expect(await generate(chart, `${half}; ${script}`)).toEqual(failure(message));
  });

  test('that hangs is stopped with a message, and leaves no process or file', async () => {
    const plugin = sidecar({ ...chart, env: { UNFLAP_TIMEOUT: '3' } }, hanging);
    expect(await run(program, args, plugin)).toEqual(failure('helm was stopped after 3 s'));
    await expectNothingLeft(plugin);
  });

  test('ends with us on TERM, and leaves no process or file', async () => {
    const plugin = sidecar(chart, hanging);
    const child = spawn(program, args, { ...plugin, stdio: 'ignore' });
    await vi.waitFor(() => readFileSync(join(plugin.bin, 'helm.pids')), 60_000);
    child.kill('SIGTERM');
    expect(await once(child, 'exit')).toEqual([null, 'SIGTERM']);
    await expectNothingLeft(plugin);
  });

  test('clears away the folder of a render that was killed long ago, and no other', async () => {
    const plugin = sidecar(chart, half);
    for (const name of ['unflap-render-old', 'unflap-render-new']) mkdirSync(join(plugin.scratch, name));
    utimesSync(join(plugin.scratch, 'unflap-render-old'), 0, 0);
    await outputOf(run(program, args, plugin));
    expect(readdirSync(plugin.scratch)).toEqual(['unflap-render-new']);
  });

  test("has a home of its own and none of the sidecar's environment", async () => {
    const env = { HELM_PLUGINS: 'hush', KUBERNETES_SERVICE_PORT: 'hush', GIT_ASKPASS: 'hush', TOKEN: 'hush' };
    const plugin = sidecar({ ...chart, env }, 'env >&2; exit 1');
    const { stderr } = await run(program, args, plugin);
    expect(stderr).toContain(`HOME=${plugin.scratch}/unflap-render-`);
    expect(stderr).not.toContain('hush');
  });

  test('that is missing, or has no scratch folder, gives one line', async () => {
    const { cwd, env } = sidecar(chart, half);
    const without = (more: object) => unflap(['generate'], { cwd, env: { ...env, ...more } });
    expect(await without({ PATH: '.' })).toEqual(failure('unflap: this source needs helm, which is not on PATH\n'));
    expect(await without({ TMPDIR: join(cwd, 'Chart.yaml') })).toEqual(failure('Chart.yaml: not a directory\n'));
  });
});
