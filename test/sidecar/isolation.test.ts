import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../support/run.ts';
import { waitFor } from '../support/wait.ts';
import { configMap, givenRenderer, givenSidecar, untilGone } from './support.ts';

const plain = { 'a.yaml': configMap('{}') };
const HANG = 'setInterval(() => {}, 1000)';
const WHEN_RELEASED = `const timer = setInterval(() => {
  if (!fs.existsSync(__dirname + '/release')) return;
  clearInterval(timer);
  console.log(${JSON.stringify(configMap('{ late: "yes" }'))});
}, 10)`;

/** Settles with the error, so that it can be awaited later. */
const failureOf = (render: Promise<unknown>) => render.then(() => 'it succeeded', String);

test('a render that crashes fails alone, and its renderer goes with it', async () => {
  const { env, source, started } = givenRenderer(HANG);
  const { render } = await givenSidecar(env);
  const failure = failureOf(render(source));
  const { worker, renderer } = await started();
  expect(await render(plain)).toHaveLength(1);

  process.kill(worker, 'SIGKILL');
  expect(await failure).toContain('was killed by SIGKILL');
  await untilGone(renderer);
  expect(await render({ 'b.yaml': configMap('{}') })).toHaveLength(1);
});

test('a worker that hangs is stopped at the deadline', async () => {
  const { env, source, started } = givenRenderer(`process.kill(process.ppid, 'SIGSTOP'); ${HANG}`);
  const { render } = await givenSidecar({ ...env, UNFLAP_TIMEOUT: '3' });
  await expect(render(source)).rejects.toThrow('the render was stopped after 3 s');
  await untilGone((await started()).renderer);
});

test("a renderer's memory counts towards the limit", async () => {
  const { env, source, started } = givenRenderer(`globalThis.held = Buffer.alloc(300e6, 1); ${HANG}`);
  const { render } = await givenSidecar({ ...env, UNFLAP_MAX_RENDER_MIB: '200', UNFLAP_MAX_RENDERS: '1' });
  await expect(render(source)).rejects.toThrow('at 200 MiB of memory, the limit that UNFLAP_MAX_RENDER_MIB sets');
  await untilGone((await started()).renderer);
  expect(await render(plain)).toHaveLength(1);
});

test("near the container's memory limit, the largest render is stopped", async () => {
  const { env, source } = givenRenderer(`globalThis.held = Buffer.alloc(500e6, 1); ${HANG}`);
  // A test cannot make a container, so Node.js is told that it is in one.
  const preload = join(folderWith({ 'limit.cjs': 'process.constrainedMemory = () => 500e6;' }), 'limit.cjs');
  const { render } = await givenSidecar({ ...env, NODE_OPTIONS: `--require ${preload}` });
  await expect(render(source)).rejects.toThrow("near its container's memory limit");
  expect(await render(plain)).toHaveLength(1);
});

test('renders past the limit wait, and a cancelled one stops its renderer and frees its place', async () => {
  const { env, source, started } = givenRenderer(HANG);
  const { render, metrics } = await givenSidecar({ ...env, UNFLAP_MAX_RENDERS: '1' });
  const cancellation = new AbortController();
  const failure = failureOf(render(source, { signal: cancellation.signal }));
  const { renderer } = await started();
  const second = render(plain);
  await waitFor('the second render to wait', async () => (await metrics()).unflap_renders_waiting === 1);

  cancellation.abort();
  expect(await failure).toContain('CANCELLED');
  await untilGone(renderer);
  expect(await second).toHaveLength(1);
  expect(await metrics()).toMatchObject({ 'unflap_renders_total{result="cancelled"}': 1 });
});

test('SIGTERM lets the render under way finish, and takes no other', async () => {
  const { env, source, started, folder } = givenRenderer(WHEN_RELEASED);
  const { render, child, exited, url, socket } = await givenSidecar(env);
  const late = render(source);
  const { worker } = await started();

  child.kill('SIGTERM');
  await waitFor('it to be unready', async () => (await fetch(`${url}/readyz`)).status === 503);
  await expect(render(plain)).rejects.toThrow('UNAVAILABLE');
  writeFileSync(join(folder, 'release'), '');

  expect(await late).toMatchObject([{ data: { late: 'yes' } }]);
  expect(await exited).toEqual([0, null]);
  await untilGone(worker);
  expect(existsSync(socket)).toBe(false);
});

test('SIGKILL leaves no process, and the next sidecar starts on what it left', async () => {
  const { env, source, started } = givenRenderer(HANG);
  const { render, child, folder } = await givenSidecar(env);
  const failure = failureOf(render(source));
  const { worker, renderer } = await started();

  child.kill('SIGKILL');
  expect(await failure).toContain('UNAVAILABLE');
  await Promise.all([untilGone(worker), untilGone(renderer)]);
  expect(await (await givenSidecar({}, [], folder)).render(plain)).toHaveLength(1);
});
