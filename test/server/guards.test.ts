import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { json, text } from 'node:stream/consumers';
import supertest from 'supertest';
import { beforeAll, describe, expect, it } from 'vitest';
import { type AppOptions, createApp } from '../../src/server/app.ts';
import { limits, MEBIBYTE } from '../../src/support/limits.ts';
import { folderWith, unflap } from '../support/run.ts';
import { documented, operationAt, violations } from './contract.ts';
import { backup, secret, serve } from './support.ts';

const pageDirectory = folderWith({ 'index.html': 'the page' });
const appWith = (options: Partial<AppOptions>) =>
  supertest(createApp({ options: {}, isOnLoopback: true, pageDirectory, log: () => {}, ...options }));

/** A request whose body is still to come. */
function begin(url: string, headers: OutgoingHttpHeaders) {
  const request = httpRequest(`${url}/v1/normalize`, { method: 'POST', headers });
  request.flushHeaders();
  return { request, answer: once(request, 'response').then(([response]) => response as IncomingMessage) };
}

describe('on loopback', () => {
  const app = appWith({});

  it.each(['localhost:8637', '127.0.0.1', '[::1]:9000'])('takes the host %s', (host) =>
    documented(app.get('/v1/rules').set({ Host: host, Origin: `http://${host}` }), 200),
  );

  it.each(['example.com', 'localhost.example.com', '127.0.0.1.example.com'])('refuses the host %s', async (host) => {
    await documented(app.get('/v1/rules').set({ Host: host, 'X-Forwarded-Host': 'localhost' }), 403);
    await app.get('/').set('Host', host).expect(403);
  });

  it.each(['http://example.com', 'http://localhost:1', 'null'])('refuses the origin %s', (origin) =>
    documented(app.post('/v1/check').set({ Host: 'localhost:8637', Origin: origin }).send(backup), 403),
  );

  it('lets the page load nothing from elsewhere', () =>
    app
      .get('/')
      .expect('Content-Security-Policy', /^default-src 'self';/)
      .expect(200));
});

describe('with a token', () => {
  const app = appWith({ isOnLoopback: false, token: 'opensesame' });

  it.each(['/v1/rules', '/v1/desired-state', '/openapi.json'])('%s needs it', async (path) => {
    expect((await documented(app.get(path), 401)).get('WWW-Authenticate')).toBe('Bearer');
    await documented(app.get(path).auth('opensesam', { type: 'bearer' }), 401);
  });

  it("guards uploads and the page's data", async () => {
    await documented(app.post('/v1/normalize').send(backup), 401);
    await app.get('/page/status').expect(401);
    await app.post('/page/preview').expect(401);
  });

  it('takes any host with it, but no other origin', async () => {
    const get = () => app.get('/v1/rules').auth('opensesame', { type: 'bearer' }).set('Host', 'unflap.example.com');
    await documented(get(), 200);
    await documented(get().set('Origin', 'https://example.com'), 403);
  });

  it("leaves the probe and the page's files open", async () => {
    await documented(app.get('/healthz'), 200);
    await app.get('/').expect(200, 'the page');
  });
});

it('keeps the message of an unexpected failure to itself', async () => {
  const inputs = () => Promise.reject(new TypeError('hunter2'));
  const app = appWith({ source: { name: '', revision: '', inputs, close: async () => {} } });
  expect((await documented(app.get('/v1/desired-state'), 500)).text).not.toContain('hunter2');
});

describe('the process', () => {
  let url: string;
  beforeAll(async () => {
    ({ url } = await serve());
  });

  it('listens on loopback', () => expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/));

  it.each([
    [['--host', '0.0.0.0'], 'UNFLAP_TOKEN must be set'],
    [['--host='], 'UNFLAP_TOKEN must be set'],
    [['--port', '65536'], 'It takes a number'],
    [['--disable', 'nul'], 'did you mean "nulls"'],
    [['.', '--disable', 'nul'], 'did you mean "nulls"'],
    [['--live', 'absent.yaml'], 'absent.yaml: no such file'],
    [['absent'], 'absent: no such file'],
    [['--set', 'a=b'], 'need a Helm chart'],
    [['--state-dir', 'state'], 'unknown option'],
  ])('does not start with %j', async (args, message) => {
    const result = await unflap(['serve', ...args], { cwd: pageDirectory, env: { UNFLAP_TOKEN: ' ' } });
    expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
  });

  it('says that a port is taken', async () => {
    const result = await unflap(['serve', pageDirectory, '--port', new URL(url).port]);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('the port is in use') });
  });

  it.each([{}, { Expect: '100-continue' }])('refuses an oversized body before it is sent, with %j', async (headers) => {
    const { request, answer } = begin(url, { ...headers, 'Content-Length': limits.inputBytes + 1 });
    request.on('continue', () => expect.unreachable());
    const { schema } = operationAt('/v1/normalize').responses[413].content['application/problem+json'];
    expect((await answer).statusCode).toBe(413);
    expect(violations(schema, await json(await answer))).toEqual([]);
    request.destroy();
  });

  it('refuses a body of no stated length when it passes the limit', async () => {
    const { request, answer } = begin(url, {});
    const chunk = Buffer.alloc(MEBIBYTE, '#');
    for (let sent = 0; sent <= limits.inputBytes; sent += chunk.length) request.write(chunk);
    expect((await answer).statusCode).toBe(413);
    request.destroy();
  });

  it('logs requests without their bodies or queries', async () => {
    const { url, child, exited, log } = await serve();
    await supertest(url).post('/v1/normalize').send(secret('hunter2')).expect(200);
    await supertest(url).post('/v1/check?hunter2').send('hunter2: [').expect(400);
    child.kill();
    await exited;
    expect(log()).toMatch(/^\S+ POST \/v1\/normalize 200 \d+ ms\n\S+ POST \/v1\/check 400 \d+ ms\n$/);
  });

  it('outlives the reader of its log', async () => {
    const { url, child, exited } = await serve();
    child.stderr.destroy();
    await supertest(url).get('/v1/rules').expect(200);
    await supertest(url).get('/v1/rules').expect(200);
    child.kill();
    expect(await exited).toBe(0);
  });

  it('answers the request under way on SIGTERM, takes no other, and exits with 0', async () => {
    const { url, child, exited } = await serve([pageDirectory]);
    const { request, answer } = begin(url, { Expect: '100-continue' });
    await once(request, 'continue');
    child.kill('SIGTERM');
    await expect.poll(() => fetch(`${url}/healthz`).catch(() => 'refused'), { timeout: 5000 }).toBe('refused');
    request.end(backup);
    expect(await text(await answer)).toContain('cpu: 500m');
    expect(await exited).toBe(0);
  });
});
