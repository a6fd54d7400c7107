import { createHash } from 'node:crypto';
import { join } from 'node:path';
import fc from 'fast-check';
import supertest from 'supertest';
import { beforeAll, describe, expect, it } from 'vitest';
import { widget, widgetCrd } from '../config/support.ts';
import { folderWith, jsonLines, outputOf, unflap } from '../support/run.ts';
import { documented, operationAt, violations } from './contract.ts';
import { backup, configMap, liveBackup, secret, serve } from './support.ts';

const faulty = backup.replace('value: api', 'value: yes');
const files = {
  'app.yaml': [faulty, secret('hunter2')].join('---\n') + widget('{ports: [{}]}'),
  'live.yaml': [liveBackup, secret('hunter3')].join('---\n'),
  'config.yaml': 'disable: [quantities]\n',
  'crd.yaml': widgetCrd('fast'),
};
const cwd = folderWith(files);
const cli = async (...args: string[]) => (await unflap(args, { cwd })).stdout;

let api: supertest.Agent;
beforeAll(async () => {
  api = supertest((await serve([], { cwd })).url);
});
const post = (route: string, body: string | Buffer) => api.post(`/v1/${route}`).type('application/yaml').send(body);
const form = (route: string) => api.post(`/v1/${route}`).attach('manifests', join(cwd, 'app.yaml'));

describe('POST /v1/normalize', () => {
  it.each([
    ['*/*', 'yaml'],
    ['application/yaml', 'yaml'],
    ['text/yaml', 'yaml'],
    ['application/x-ndjson', 'json'],
  ])('gives the bytes of render to Accept: %s', async (accept, format) => {
    const { text } = await documented(post('normalize', files['app.yaml']).accept(accept), 200);
    expect(text).toBe(await cli('render', 'app.yaml', '-o', format));
  });

  it('gives one List to Accept: application/json', async () => {
    const { body } = await documented(post('normalize', files['app.yaml']).accept('application/json'), 200);
    expect(body.items).toEqual(jsonLines(await cli('render', 'app.yaml', '-o', 'json')));
  });

  it('tags the output, not the input', async () => {
    const { text, headers } = await post('normalize', backup).buffer();
    expect(headers.etag).toBe(`"${createHash('sha256').update(text).digest('hex')}"`);
    expect((await post('normalize', `# a comment\n${backup}`)).headers.etag).toBe(headers.etag);
    expect((await post('normalize?disable=nulls', backup)).headers.etag).not.toBe(headers.etag);
  });

  it('takes JSON, and keeps 64-bit integers', async () => {
    const json = '{"apiVersion":"example.com/v1","kind":"A","spec":9223372036854775807}';
    const { text } = await api.post('/v1/normalize').type('json').accept('json').send(json);
    expect(text).toContain(json);
  });

  it('takes UTF-16 with CRLF, under any type', async () => {
    const saved = Buffer.from(`\ufeff${backup.replaceAll('\n', '\r\n')}`, 'utf16le');
    const { text } = await documented(api.post('/v1/normalize').type('application/octet-stream').send(saved), 200);
    expect(text).toBe(await outputOf(unflap(['render', '-'], { input: backup })));
  });

  it("takes the command line's options, a configuration and CRDs", async () => {
    const request = form('normalize?disable=empty-env,zero-values&kube-version=1.30')
      .attach('config', join(cwd, 'config.yaml'))
      .attach('crds', join(cwd, 'crd.yaml'));
    const { text } = await documented(request, 200);
    const flags = '--disable empty-env,zero-values --kube-version 1.30 --config config.yaml --crds crd.yaml';
    expect(text).toBe(await cli('render', 'app.yaml', ...flags.split(' ')));
    expect(text).toMatch(/value: ""[\s\S]*cpu: 0.5/);
    expect(text).toContain('mode: fast');
  });

  it('takes the file that unflap schemas writes', async () => {
    const { text } = await documented(form('normalize').field('crds', await cli('schemas', 'crd.yaml')), 200);
    expect(text).toContain('mode: fast');
  });

  it.each(['', '# A comment'])('takes the body %j if no objects are meant', async (body) => {
    expect((await documented(post('normalize?allow-empty=true', body).accept('json'), 200)).body.items).toEqual([]);
  });

  it("lays a request's options over the server's flags", async () => {
    const flagged = supertest((await serve(['--disable', 'quantities,nulls', '-o', 'json'])).url);
    const { text } = await documented(flagged.post('/v1/normalize?enable=nulls').send(backup), 200);
    expect(text).toContain('"cpu":0.5');
    expect(text).not.toContain('redOnly');
  });
});

describe('the reports', () => {
  it.each([
    ['explain', '', []],
    ['check', '', []],
    ['check', '?api-versions=v1&api-versions=apps/v1', ['--api-versions', 'v1,apps/v1']],
    ['check', '?disable=wrong-type&namespace=shop', ['--disable', 'wrong-type', '-n', 'shop']],
  ])('%s%s is what the command prints', async (route, query, flags) => {
    const { text, body } = await documented(form(route + query), 200);
    expect(text).toBe(await cli(route, 'app.yaml', '-o', 'json', ...flags));
    expect(body.objects ?? body.findings).not.toEqual([]);
    expect(text).not.toContain('hunter');
  });

  it('diff is what the command prints', async () => {
    const { text, body } = await documented(form('diff').attach('live', join(cwd, 'live.yaml')), 200);
    expect(text).toBe(await cli('diff', 'app.yaml', '--live', 'live.yaml', '-o', 'json'));
    expect(body.clean).toBe(false);
    expect(text).not.toContain('hunter');
  });

  it('takes the parts as the keys of a JSON or YAML map', async () => {
    const live = jsonLines(await outputOf(unflap(['render', '-', '-o', 'json'], { input: backup })));
    const parts = { manifests: backup, live, config: { disable: ['nulls'] } };
    expect(violations(operationAt('/v1/diff').requestBody.content['application/json'].schema, parts)).toEqual([]);
    await documented(api.post('/v1/diff').send(parts), 200);
    const yaml = `manifests: ${JSON.stringify(backup)}\nlive:\n  - ${JSON.stringify(live[0])}\n`;
    expect((await documented(post('diff', yaml), 200)).body.clean).toBe(true);
  });
});

describe('the other routes', () => {
  it('lists the rules', async () => {
    const { rules } = (await documented(api.get('/v1/rules?disable=nulls'), 200)).body;
    const enabled = Object.fromEntries(rules.map(({ name, enabled }) => [name, enabled]));
    expect(enabled).toMatchObject({ 'empty-env': true, nulls: false, 'unknown-fields': false });
    await documented(api.get('/v1/rules?disable=nul'), 400);
  });

  it('is healthy', async () => {
    expect((await documented(api.get('/healthz'), 200)).body).toEqual({ status: 'ok' });
  });

  it('serves each path of its OpenAPI document, by that method alone', async () => {
    const { paths } = (await documented(api.get('/openapi.json'), 200)).body;
    expect(Object.keys(paths)).toHaveLength(8);
    for (const path of Object.keys(paths)) {
      const { headers } = await api
        .delete(path)
        .expect(405)
        .expect('Content-Type', /problem\+json/);
      expect(headers.allow).toBe(paths[path].post ? 'POST' : 'GET, HEAD');
    }
  });

  it('has no desired state without a source', () => documented(api.get('/v1/desired-state'), 404));

  it.each(['/v1/nothing', '/package.json', '/%'])('has nothing at %s', async (path) => {
    expect((await api.get(path).expect(404)).type).toBe('application/problem+json');
  });
});

describe('errors', () => {
  it.each(['normalize', 'explain', 'check', 'diff'])('%s gives the line and column of bad YAML', async (route) => {
    const { body } = await documented(post(route, `${configMap('a')}---\nkind: A\n  b: hunter2\n`), 400);
    expect(body).toMatchObject({ title: 'Bad Request', code: 'syntax', file: 'request body', line: 7, column: 4 });
    expect(JSON.stringify(body)).not.toContain('hunter2');
  });

  it.each([
    ['normalize', '', 422, 'no objects'],
    ['normalize', '# A comment\n---\n', 422, 'no objects'],
    ['check?allow-empty=false', '{"manifests": []}', 422, 'no objects'],
    ['normalize?disable=nul', backup, 400, 'did you mean "nulls"'],
    ['normalize?disabel=nulls', backup, 400, 'did you mean "disable"'],
    ['normalize?kube-version=new', backup, 400, 'not a Kubernetes version'],
    ['normalize', Buffer.from([0xc3, 0x28]), 400, 'not valid UTF-8'],
    ['normalize', '{"manifests": "", "lives": ""}', 400, 'did you mean "live"'],
    ['diff', backup, 400, '"manifests" and "live"'],
    ['normalize', 'name: a', 422, 'not a Kubernetes object'],
    ['normalize', `{"a":${'['.repeat(300)}`, 422, 'nested deeper'],
    ['check?allow-empty=true', '{"manifests": "", "config": "disable: 1"}', 422, 'disable'],
  ])('refuses case %# at %s', async (route, body, status, detail) => {
    expect((await documented(post(route, body), status)).body.detail).toContain(detail);
  });

  it('refuses a type that it cannot write', () => documented(post('normalize', backup).accept('text/html'), 406));
  it('refuses a compressed body', () => documented(post('check', backup).set('Content-Encoding', 'gzip'), 415));
  it('refuses CRDs that are none', () => documented(form('check').field('crds', backup), 422));
  it('refuses two configurations', () => documented(form('check').field('config', '{}').field('config', '{}'), 400));

  it('puts any broken body down to the request', async () => {
    const head = (name: string) => `--b\r\nContent-Disposition: form-data; name="${name}"`;
    const pieces = [head('manifests'), head('config'), head('live'), '; filename="', '"', '\r\n', '\r\n\r\n', '--b--'];
    const unit = fc.constantFrom(...pieces, backup, 'manifests: ', 'crds: ', '\n', '[', ']', '{', '}', 'null', '\0');
    const types = fc.constantFrom('multipart/form-data; boundary=b', 'multipart/form-data', 'application/yaml');
    const property = fc.asyncProperty(fc.string({ unit }), types, async (body, type) => {
      const { status } = await api.post('/v1/check').set('Content-Type', type).send(Buffer.from(body));
      expect([200, 400, 422]).toContain(status);
    });
    await fc.assert(property, { seed: 6, numRuns: 300 });
  });
});

describe('a request cannot name a path', () => {
  it.each(['app', 'config', 'crds', 'values', 'set', 'live', 'repo', 'state-dir'])('by ?%s', async (option) => {
    const { body } = await documented(post(`normalize?${option}=config.yaml`, backup), 400);
    expect(body.detail).toContain('unknown option');
  });

  it('by a configuration', async () => {
    const { body } = await documented(form('normalize').field('config', `crds: [${join(cwd, 'crd.yaml')}]`), 422);
    expect(body.code).toBe('config');
  });

  it("by a part's file name", async () => {
    // The file of that name spells the value `yes`, on the same line.
    const upload = Buffer.from(faulty.replace('value: yes', 'value: on'));
    const { text } = await documented(api.post('/v1/check').attach('manifests', upload, 'app.yaml'), 200);
    expect(text).toContain('value: \\"on\\"');
  });
});
