import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { extract } from 'tar';
import { beforeAll, expect, test, vi } from 'vitest';
import { folderWith, outputOf, projectRoot, run, unflap } from './support/run.ts';
import { freePort } from './support/servers.ts';

const manifest = JSON.parse(readFileSync(join(projectRoot, 'package.json'), 'utf8'));
const project = folderWith({ 'package.json': '{"type": "module"}' });
const installed = join(project, 'node_modules', manifest.name);
const command = join(installed, manifest.bin.unflap);
let packed: string[];

// As `npm install` would lay it out: the packed files, and no dependency but the declared ones.
beforeAll(async () => {
  // npm would rebuild the checkout while other tests run it, so a copy without scripts is packed.
  const copy = folderWith({ 'package.json': JSON.stringify({ ...manifest, scripts: {} }) });
  for (const name of readdirSync(projectRoot)) {
    if (!/^(\.|node_modules$|package\.json$)/.test(name))
      cpSync(join(projectRoot, name), join(copy, name), { recursive: true });
  }
  const [{ filename, files }] = JSON.parse(await outputOf(run('npm', ['pack', '--json'], { cwd: copy })));
  packed = files.map(({ path }) => path);
  mkdirSync(installed, { recursive: true });
  await extract({ file: join(copy, filename), cwd: installed, strip: 1 });
  for (const name of Object.keys(manifest.dependencies)) {
    mkdirSync(dirname(join(project, 'node_modules', name)), { recursive: true });
    symlinkSync(join(projectRoot, 'node_modules', name), join(project, 'node_modules', name));
  }
  cpSync(join(projectRoot, 'examples'), join(project, 'examples'), { recursive: true });
});

test('the package holds only what runs', () => {
  const outsideDist = packed.filter((path) => !path.startsWith('dist/'));
  expect(outsideDist.sort()).toEqual(['LICENSE', 'README.md', 'package.json', 'plugin.yaml', 'unflap.schema.json']);
});

test('its command renders an example', async () => {
  const args = ['render', 'examples/plain'];
  expect(await outputOf(run(command, args, { cwd: project }))).toBe(await outputOf(unflap(args, { cwd: projectRoot })));
});

test('its command serves the page', async () => {
  const url = `http://127.0.0.1:${await freePort()}/`;
  const server = spawn(command, ['serve', '--port', new URL(url).port], { cwd: project, stdio: 'ignore' });
  try {
    const page = await vi.waitFor(() => fetch(url).then((response) => response.text()), { timeout: 30_000 });
    const script = /<script[^>]* src="(.*?)"/.exec(page)?.[1];
    expect((await fetch(new URL(String(script), url))).headers.get('content-type')).toContain('javascript');
  } finally {
    server.kill();
    await once(server, 'exit');
  }
});

test('the example in docs/library.md passes the type checker, and runs', async () => {
  const example = /```ts\n(.*?)```/s.exec(readFileSync(join(projectRoot, 'docs/library.md'), 'utf8'))?.[1];
  writeFileSync(join(project, 'example.ts'), String(example));
  const tsc = join(projectRoot, 'node_modules/.bin/tsc');
  expect(await run(tsc, ['--strict', '--module', 'nodenext', 'example.ts'], { cwd: project })).toMatchObject({
    stdout: '',
    status: 0,
  });

  const output = await outputOf(run(process.execPath, ['example.js'], { cwd: project }));
  expect(output).toContain('backup spec.clusterIP assigned-fields\n');
  expect(output).toContain(await outputOf(unflap(['render', 'examples/plain'], { cwd: projectRoot })));
});
