import { existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { create } from 'tar';
import { expect, test } from 'vitest';
import { describeWith } from '../support/needs.ts';
import { folderWith, outputOf, unflap } from '../support/run.ts';
import { application, holder, SHOP, secretIn, withLookup, withoutLookup } from './support.ts';

const LIVE = `apiVersion: v1
kind: List
items:
  - { apiVersion: v1, kind: Secret, metadata: { name: db, namespace: prod }, data: { password: ${btoa('live!')} } }
`;

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

describeWith(['helm3'], 'the state directory and unflap state', () => {
  test('forget rotates, although the output is cached', async () => {
    const app = application('helm3', withLookup);
    const first = await app.generate();
    await outputOf(app.state(['forget', 'shop']));
    expect(filesIn(app.stateDir).filter((path) => !path.includes('/cache/'))).toEqual([]);
    expect(secretIn(await app.generate())).not.toBe(secretIn(first));
  });

  test('move follows a rename, and the old name does not start afresh', async () => {
    const app = application('helm3', {
      'templates/secret.yaml': holder('Secret', '{{ .Release.Name }}-db', 'data:\n  key: {{ randAlpha 20 | b64enc }}'),
    });
    const first = await app.generate();
    expect((await app.state(['move', 'shop', '--to-app', 'mall'])).stderr).toContain('--to-release');
    await outputOf(app.state(['move', 'shop', '--to-app', 'mall', '--to-release', 'mall', '--to-namespace', 'new']));
    const renamed = await app.generate({ env: { ARGOCD_APP_NAME: 'mall', ARGOCD_APP_NAMESPACE: 'new' } });
    expect(renamed).toBe(first.replace('shop-db', 'mall-db'));
    expect((await app.attempt()).stderr).toContain('were moved to Application "mall"');
  });

  test('a password follows a renamed Secret after a move, but never passes to another in a list', async () => {
    const template = `{{- range splitList " " .Values.users }}
{{- $name := print $.Release.Name "-" . }}
{{- $old := (lookup "v1" "Secret" $.Release.Namespace $name).data | default dict }}
---
${holder('Secret', '{{ $name }}', 'data:\n  password: {{ $old.password | default (randAlphaNum 20 | b64enc) }}')}
{{- end }}`;
    const app = application('helm3', { 'templates/users.yaml': template });
    const first = await app.generate({ set: { users: 'ann bob' } });
    const second = await app.generate({ set: { users: 'ann cat' } });
    expect(secretIn(second, 'password', 'shop-ann')).toBe(secretIn(first, 'password', 'shop-ann'));
    expect(secretIn(second, 'password', 'shop-cat')).not.toBe(secretIn(first, 'password', 'shop-bob'));

    await outputOf(app.state(['move', 'shop', '--to-app', 'mall', '--to-release', 'mall']));
    const renamed = await app.generate({ set: { users: 'ann cat', edit: '1' }, env: { ARGOCD_APP_NAME: 'mall' } });
    expect(renamed).toBe(second.replaceAll('shop-', 'mall-'));
  });

  test('forget does not guess between identities', async () => {
    const app = application('helm3', withLookup);
    await app.generate();
    await outputOf(app.state(['move', 'shop', '--to-namespace', 'new']));
    expect((await app.state(['forget', 'shop'])).stderr).toContain('several identities match');
    await outputOf(app.state(['forget', 'shop', '--namespace', 'prod']));
    expect(await outputOf(app.state(['list']))).toMatch(/^APPLICATION.*\nshop +new .*\n$/);
  });

  test('move does not overwrite values', async () => {
    const app = application('helm3', withLookup);
    const [first] = await Promise.all([app.generate(), app.generate({ env: { ARGOCD_APP_NAME: 'mall' } })]);
    const { stderr } = await app.state(['move', 'shop', '--to-app', 'mall', '--to-release', 'mall']);
    expect(stderr).toContain('has generated values of its own');
    expect(await app.generate()).toBe(first);
  });

  test('list shows each identity, and no value', async () => {
    const app = application('helm3', withLookup);
    const password = secretIn(await app.generate());
    const [text, json] = [await outputOf(app.state(['list'])), await outputOf(app.state(['list', '-o', 'json']))];
    expect(text).toMatch(/^shop +prod +store +shop +retail +1 /m);
    expect(JSON.parse(json).identities).toMatchObject([{ app: 'shop', repo: 'https://git.example/shop', values: 1 }]);
    for (const form of [password, btoa(password)]) expect(text + json).not.toContain(form);
    expect(await outputOf(app.state(['list', 'other']))).toBe('Nothing is remembered.\n');
  });

  test.each([
    [[], 'Usage: unflap state'],
    [['froget', 'shop'], 'Did you mean forget?'],
    [['forget'], "missing required argument 'app'"],
    [['forget', 'shop'], 'no record of Application "shop" matches'],
    [['forget', 'shop', '--to-app', 'x'], "unknown option '--to-app'"],
    [['move', 'shop'], 'say what is new'],
    [['allow', 'shop'], 'name a field'],
    [['import', 'shop'], 'give --namespace, --chart and --release'],
    [['import', ...SHOP], 'give --project and --repo'],
    [['list', '--warn-days', 'soon'], 'a whole number'],
  ])('state %j is refused', async (args, message) => {
    const { status, stdout, stderr } = await application('helm3', {}).state(args, { input: LIVE });
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toContain(message);
  });

  test.each([
    ['a record is cut short', '/records/', (bytes: Buffer) => bytes.subarray(0, -3), 'is damaged'],
    ['a record is empty', '/records/', () => '', 'is damaged'],
    ['a record has a wrong byte', '/records/', (bytes: Buffer) => bytes.with(60, ~bytes[60]), 'is damaged'],
    ['the format is newer', '/records/', () => 'unflap state 3\n', 'from a newer unflap'],
  ])('when %s, the render fails until it is forgotten', async (_, part, damage, message) => {
    const app = application('helm3', withoutLookup);
    await app.generate();
    rmSync(join(app.stateDir, 'cache'), { recursive: true });
    for (const path of filesIn(app.stateDir)) if (path.includes(part)) writeFileSync(path, damage(readFileSync(path)));
    const { status, stdout, stderr } = await app.attempt();
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toContain(message);
    expect(await app.state(['list'])).toMatchObject({ status: 1, stdout: expect.stringContaining(message) });
    await outputOf(app.state(['forget', ...SHOP]));
    await app.generate();
  });

  test('cached output that is cut short is not served', async () => {
    const app = application('helm3', withoutLookup);
    const first = await app.generate();
    for (const path of filesIn(join(app.stateDir, 'cache'))) truncateSync(path, 200);
    expect(await app.generate()).toBe(first);
  });

  test('a state directory that cannot be used fails only charts that may generate', async () => {
    const env = { UNFLAP_STATE_DIR: join(folderWith({ file: '' }), 'file') };
    const { stderr } = await application('helm3', withLookup).attempt({ env });
    expect(stderr).toMatch(/^unflap: cannot use the state directory .*: not a directory\n$/);
    await application('helm3', { 'templates/a.yaml': holder('ConfigMap', 'a', '') }).generate({ env });
  });

  test.runIf(existsSync('/dev/full'))('a full disk fails the render, and rotates nothing', async () => {
    const app = application('helm3', withLookup);
    const first = await app.generate();
    const script = join(folderWith(), 'full.cjs');
    // Every write of a file in the store goes to the device that is always full.
    writeFileSync(
      script,
      `const fs = require('fs'), write = fs.writeFileSync;
      fs.writeFileSync = (path, ...rest) => (path.includes('/state/') ? write('/dev/full', 'x') : write(path, ...rest));`,
    );
    const env = { NODE_OPTIONS: `--require ${script}` };
    const files = { 'templates/token.yaml': holder('Secret', 'token', 'stringData:\n  id: {{ uuidv4 }}') };
    expect(await app.attempt({ env, files })).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('no space left'),
    });
    expect(secretIn(await app.generate({ env, set: { replicas: '2' } }))).toBe(secretIn(first));
    expect(secretIn(await app.generate({ files }))).toBe(secretIn(first));
  });

  test('racing renders of several inputs agree on one password', async () => {
    const app = application('helm3', withLookup);
    const outputs = await Promise.all(
      [1, 1, 1, 2, 3, 4].map((count) => app.generate({ set: { replicas: `${count}` } })),
    );
    expect(new Set(outputs.map((output) => secretIn(output))).size).toBe(1);
    expect(filesIn(join(app.stateDir, 'records'))).toHaveLength(1);
    expect(new Set(filesIn(app.stateDir).map((path) => statSync(path).mode & 0o777))).toEqual(new Set([0o600]));
  });

  test('a change of rules reaches a remembered render', async () => {
    const pod = 'spec: { containers: [{ name: a, env: [{ name: EMPTY, value: "" }] }] }';
    const app = application('helm3', { ...withoutLookup, 'templates/pod.yaml': holder('Pod', 'pod', pod) });
    const first = await app.generate();
    const second = await app.generate({ files: { '.unflap.yaml': 'disable: [empty-env]' } });
    expect(second).toBe(first.replace('"EMPTY"', '"EMPTY","value":""'));
    expect(second).not.toBe(first);
  });

  test('a packed dependency is seen into, and packing it again changes nothing', async () => {
    const files = { 'Chart.yaml': 'apiVersion: v2\nname: sub\nversion: 1.0.0\n', ...withoutLookup };
    const cwd = folderWith(Object.fromEntries(Object.entries(files).map(([name, text]) => [`sub/${name}`, text])));
    const pack = (time: number) => ({
      files: { 'charts/sub-1.0.0.tgz': gzipSync(create({ cwd, sync: true, mtime: new Date(time) }, ['sub']).read()) },
    });
    const app = application('helm3', {});
    expect(await app.generate(pack(1e12))).toBe(await app.generate(pack(2e12)));
  });

  test('render remembers only with --state-dir', async () => {
    const app = application('helm3', withLookup);
    const render = (...args: string[]) => outputOf(unflap(['render', ...args], app.prepare()));
    expect(await render()).not.toBe(await render());
    expect(await render('--state-dir', app.stateDir)).toBe(await render('--state-dir', app.stateDir));
  });
});
