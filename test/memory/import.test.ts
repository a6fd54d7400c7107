import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { compareSync } from 'bcryptjs';
import { describe, expect, test } from 'vitest';
import type { Json } from '../e2e/fixture/application.ts';
import { describeWith } from '../support/needs.ts';
import { jsonLines, outputOf, unflap } from '../support/run.ts';
import {
  application,
  checksumIn,
  deployment,
  failureOf,
  fileWith,
  holder,
  NATIVE,
  OWNER,
  objectIn,
  SHOP,
  secret,
  secretIn,
  withLookup,
  withoutLookup,
} from './support.ts';

const LIVE = holder('Secret', 'db', `data: { password: ${btoa('live!')} }`);
const fixtures = join(import.meta.dirname, '../fixtures');

const everything = {
  'values.yaml': 'mine: set-by-the-user\nhosts: { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, i: 9, j: 10 }',
  'templates/secret.yaml': `{{ $p := randAscii 24 }}{{ $ca := genCA "ca" 365 }}{{ $leaf := genSignedCert "web" (list "10.0.0.1") (list "web") 365 $ca }}
${holder(
  'Secret',
  'db',
  `stringData:
  password: {{ quote $p }}
  auth: {{ htpasswd "admin" $p }}
  mine: {{ bcrypt .Values.mine }}
  hashed: {{ randAlpha 9 | sha256sum }}
  pin: "{{ randInt 1000 9999 }}"
  sealed: {{ encryptAES "key" $p }}
  conf: |
    escaped = {{ randAscii 60 | toJson }}
    basic = {{ print "u:" (randAlpha 12) | b64enc }}
    joined = {{ randAlpha 8 }}{{ randNumeric 12 }},{{ uuidv4 | upper }}
    hosts = {{ keys .Values.hosts | join "," }}
    tls: {{ toJson $leaf.Cert }}
data:
  ca: {{ b64enc $ca.Cert }}
  key: {{ b64enc $leaf.Key }}
  raw: {{ randBytes 16 }}`,
)}`,
  'templates/deployment.yaml': deployment.replace(
    '      annotations:',
    '$&\n        rollme: {{ randAlphaNum 5 | quote }}\n        at: {{ now | quote }}',
  ),
  'templates/job.yaml': holder(
    'Pod',
    'seed-{{ randAlpha 6 | lower }}',
    'spec:\n  containers:\n    - name: seed\n      env:{{ range keys .Values.hosts }}\n        - { name: {{ . }}, value: x }{{ end }}\n      volumeMounts:{{ range keys .Values.hosts }}\n        - { name: etc, mountPath: /{{ . }} }{{ end }}',
  ),
};

describeWith(['helm3'], 'taking over a running Application', () => {
  test('every object stays as it is, and an edit then renews only the stamps', async () => {
    const app = application('helm3', everything);
    const native = await app.generate(NATIVE);
    const report = await outputOf(app.state(['import', ...SHOP, ...OWNER], { input: native }));
    expect(report).toContain(`in the directory ${app.stateDir}`);
    expect(jsonLines(await app.generate())).toEqual(jsonLines(native));
    rmSync(join(app.stateDir, 'cache'), { recursive: true });
    expect(jsonLines(await app.generate())).toEqual(jsonLines(native));

    const edited = await app.generate({ set: { replicas: '2' } });
    expect(objectIn(edited, 'db')).toEqual(objectIn(native, 'db'));
    expect(checksumIn(edited)).toBe(checksumIn(native));
    expect(edited).not.toContain(objectIn(native, 'web').spec.template.metadata.annotations.rollme);
  });

  test('with the source, it says what it took and what will still change', async () => {
    const token = holder('Secret', 'token', 'data:\n  token: {{ randAlphaNum 20 | b64enc }}');
    const app = application('helm3', { ...withLookup, 'templates/token.yaml': token });
    const native = await app.generate(NATIVE);
    const input = jsonLines(native)
      .filter(({ metadata }) => metadata.name !== 'token')
      .map((object) => JSON.stringify(object))
      .join('\n');
    const { cwd, env } = app.prepare();
    const report = await outputOf(unflap(['state', 'import', ...SHOP, ...OWNER, '--source', cwd], { env, input }));
    expect(report.split('\n').slice(1, -2)).toEqual([
      '  Secret db data.password',
      '  Deployment web spec.template.metadata.annotations["checksum/secret"]',
      'The next sync still changes:',
      '  Secret token data.token',
    ]);
    expect(report).not.toContain(secretIn(native));
    expect(objectIn(await app.generate(), 'web')).toEqual(objectIn(native, 'web'));
  });

  test('an edit that comes with the switch gets through, and restarts the pods', async () => {
    const app = application('helm3', withoutLookup);
    const native = await app.generate(NATIVE);
    await outputOf(app.state(['import', ...SHOP, ...OWNER], { input: native }));
    const edited = await app.generate({ set: { host: 'cache' } });
    expect(secretIn(edited, 'app.conf')).toBe(secretIn(native, 'app.conf').replace('localhost', 'cache'));
    expect(checksumIn(edited)).not.toBe(checksumIn(native));
  });

  test('the hash of another password is not taken', async () => {
    const app = application('helm3', secret('data:\n  password: {{ bcrypt .Values.password | b64enc }}'));
    await outputOf(
      app.state(['import', ...SHOP, ...OWNER], { input: await app.generate({ ...NATIVE, set: { password: 'old' } }) }),
    );
    expect(compareSync('new', secretIn(await app.generate({ set: { password: 'new' } })))).toBe(true);
  });

  test('a live file without the line fails the render', async () => {
    const app = application('helm3', fileWith('a = 1\nkey = {{ randAlpha 20 }}'));
    await outputOf(
      app.state(['import', ...SHOP, ...OWNER], {
        input: holder('Secret', 'db', 'stringData: { conf: "a = 1\\nsecret = live" }'),
      }),
    );
    expect(await failureOf(app.attempt())).toContain(
      'Secret db data.conf: the imported object has this field, but not the line',
    );
  });

  test('a value that was imported from a Secret stays hidden', async () => {
    const app = application('helm3', {
      'templates/all.yaml': `{{ $p := randAlpha 20 }}\n${holder('Secret', 'db', 'data:\n  password: {{ b64enc $p }}')}---\n${holder('ConfigMap', 'leak', 'data:\n  p: {{ $p }}')}`,
    });
    await outputOf(app.state(['import', ...SHOP, ...OWNER], { input: LIVE }));
    expect(await failureOf(app.attempt())).toContain('ConfigMap leak data.p: this would show');
  });

  test('it replaces a password that was generated, and nothing else', async () => {
    const token = holder('Secret', 'token', 'data:\n  token: {{ randAlphaNum 20 | b64enc }}');
    const app = application('helm3', { ...withLookup, 'templates/token.yaml': token });
    const before = await app.generate();
    await outputOf(app.state(['import', 'shop', '-'], { input: LIVE }));
    const after = await app.generate();
    expect(secretIn(after)).toBe('live!');
    expect(checksumIn(after)).not.toBe(checksumIn(before));
    expect(objectIn(after, 'token')).toEqual(objectIn(before, 'token'));
  });

  test('it finds its way where the release has a namespace of its own', async () => {
    const app = application('helm3', withLookup);
    await outputOf(
      app.state(['import', ...SHOP, ...OWNER], { input: LIVE.replace('name: db', '$&\n  namespace: db') }),
    );
    const env = { ARGOCD_APP_PARAMETERS: JSON.stringify([{ name: 'helm', string: 'namespace: db' }]) };
    expect(secretIn(await app.generate({ env }))).toBe('live!');
  });

  // Each store was written by unflap 0.1.0, which printed the output beside it.
  describe.each(['state-format-1', 'state-format-1-previewed'])('the store in %s', (name) => {
    test('gives the same objects, and leaves one record', async () => {
      const app = application('helm3', {});
      cpSync(join(fixtures, name, 'state'), app.stateDir, { recursive: true });
      expect(await outputOf(app.state(['list']))).toContain('shop');
      const expected = jsonLines(readFileSync(join(fixtures, name, 'output.jsonl'), 'utf8'));
      for (const set of [{}, { unused: 'edit' }]) {
        const output = await outputOf(
          unflap(['generate'], { cwd: join(fixtures, name, 'chart'), env: app.prepare({ set }).env }),
        );
        expect(jsonLines(output)).toEqual(expected);
      }
      const stored = readdirSync(app.stateDir, { recursive: true, withFileTypes: true }).filter((entry) =>
        entry.isFile(),
      );
      expect(stored.filter(({ path }) => !path.endsWith('cache'))).toHaveLength(1);
    });
  });

  test('a format 1 store that has lost a part is listed as damaged', async () => {
    const app = application('helm3', {});
    cpSync(join(fixtures, 'state-format-1/state/records'), join(app.stateDir, 'records'), { recursive: true });
    expect(await app.state(['list'])).toMatchObject({ status: 1, stdout: expect.stringContaining('is damaged') });
  });
});

describeWith(['helm3'], 'diff and explain on a chart that generates values', () => {
  const app = application('helm3', withoutLookup);
  const run = async (args: string[], input?: string) => {
    const { cwd, env } = app.prepare();
    const { status, stdout } = await unflap([...args, '-o', 'json', '-n', 'prod'], { cwd, env, input });
    return { status, ...JSON.parse(stdout) };
  };
  const classesIn = ({ objects }: Json) =>
    objects.flatMap(({ differences }: Json) => differences.map((each: Json) => `${each.class} ${each.path}`));

  test('a generated value is a class of its own, and an edit beside it is still drift', async () => {
    const live = await app.generate(NATIVE);
    const checksum = 'generated spec.template.metadata.annotations["checksum/secret"]';
    const unedited = await run(['diff', '--live', '-'], live);
    expect(classesIn(unedited)).toEqual(['generated data["app.conf"]', checksum]);
    expect(unedited).toMatchObject({ status: 0, applications: [{ argoCd: 'out-of-sync', verdict: 'unflap-fixes' }] });

    const edited = await run(['diff', '--live', '-', '--set', 'host=cache'], live);
    expect(classesIn(edited)).toEqual(['drift data["app.conf"]', 'generated data["app.conf"]', checksum]);
    expect(edited.status).toBe(1);
  });

  test('explain says what unflap does with each', async () => {
    const { objects } = await run(['explain']);
    expect(objects.flatMap(({ generated }: Json) => generated.map(({ treatment }: Json) => treatment))).toEqual([
      'kept',
      'checksum',
    ]);
  });
});
