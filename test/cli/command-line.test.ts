import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { version } from '../../src/support/version.ts';
import { describeWith, pathWith } from '../support/needs.ts';
import { cliPath, folderWith, outputOf, projectRoot, unflap } from '../support/run.ts';

const example = join(projectRoot, 'examples/plain');

test('prints its version, and help for every command', async () => {
  expect(await outputOf(unflap(['--version']))).toBe(`${version}\n`);
  const overview = await outputOf(unflap(['--help']));
  const names = overview.split('Commands:')[1].match(/(?<=^ {2})(?!help)\w+/gm);
  expect(names).toEqual(expect.arrayContaining(['render', 'state', 'generate']));
  for (const name of names) {
    expect(await outputOf(unflap([name, '--help']))).toContain(`Usage: unflap ${name}`);
  }
});

test.each([
  [[], 'Usage: unflap'],
  [['rendr'], "unknown command 'rendr'\n(Did you mean render?)"],
  [['constructor'], "unknown command 'constructor'"],
  [['render', '--kube-versoin', '1.33'], 'Did you mean --kube-version?'],
  [['render', '--kube-version', '-o', 'json'], 'It needs a value, and this is another flag'],
  [['render', '--allow-empty=1'], "unknown option '--allow-empty=1'"],
  [['render', example, '-o', 'jsno'], 'Allowed choices are yaml, json'],
  [['render', example, '--disable', 'empty-envs'], 'did you mean "empty-env"?'],
  [['render', 'absent.yaml'], 'absent.yaml: no such file or directory'],
])('%j exits with 2 and prints no output', async (args, message) => {
  expect(await unflap(args)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('a pipe without objects is an error, unless that is allowed', async () => {
  const input = '# nothing was rendered\n---\n';
  const stderr = 'unflap: standard input: there are no objects; if that is meant, add --allow-empty\n';
  expect(await unflap(['render', '-'], { input })).toEqual({ status: 2, stdout: '', stderr });
  expect(await unflap(['render', '-', '--allow-empty'], { input })).toEqual({ status: 0, stdout: '', stderr: '' });
});

describe('input past the size limit', () => {
  test('in a file', async () => {
    const file = join(folderWith({ 'huge.yaml': '' }), 'huge.yaml');
    truncateSync(file, 2 ** 32);
    expect(await unflap(['render', file])).toEqual({
      status: 2,
      stdout: '',
      stderr: `unflap: ${file}: larger than the limit of 64 MiB\n`,
    });
  });

  test('from a stream that never ends', async () => {
    expect((await unflap(['render', '/dev/zero'])).stderr).toBe('unflap: /dev/zero: larger than the limit of 64 MiB\n');
  });
});

describe('output that cannot be written', () => {
  async function renderTo(stdout: 'pipe' | number) {
    const child = spawn(process.execPath, [cliPath, 'render', example], { stdio: ['ignore', stdout, 'pipe'] });
    child.stdout?.destroy();
    const [stderr, [status]] = await Promise.all([child.stderr?.toArray(), once(child, 'close')]);
    return { status, stderr: String(stderr) };
  }

  test('a closed pipe', async () => {
    expect(await renderTo('pipe')).toEqual({ status: 2, stderr: 'unflap: standard output: broken pipe\n' });
  });

  test.runIf(existsSync('/dev/full'))('a full disk', async () => {
    const full = openSync('/dev/full', 'w');
    expect(await renderTo(full)).toEqual({ status: 2, stderr: 'unflap: standard output: no space left on device\n' });
    closeSync(full);
  });
});

describeWith(['helm3'], 'a place that cannot be written to', () => {
  const chart = folderWith({
    'Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0',
    'templates/secret.yaml': 'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: x{{ randAlpha 9 }}}',
  });

  // Not even root can write there.
  test.runIf(existsSync('/proc/self')).each([
    ['as the store', ['--state-dir', '/proc/state'], {}],
    ['as the scratch folder', [], { TMPDIR: '/proc' }],
  ])('%s gives one line', async (_, flags, env) => {
    const result = await unflap(['render', chart, ...flags], { env: { PATH: pathWith('helm3'), ...env } });
    expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(/^unflap: .*\/proc.*\n$/) });
  });
});
