import { X509Certificate } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { describeWith, toolPath } from '../support/needs.ts';
import { folderWith, outputOf } from '../support/run.ts';
import {
  application,
  checksumIn,
  daysLater,
  deployment,
  holder,
  IF_MONITORED,
  MONITORING,
  objectIn,
  secretIn,
  suggested,
  withLookup,
  withoutLookup,
} from './support.ts';

const secret = (body: string) => ({ 'templates/secret.yaml': holder('Secret', 'db', body) });
const OLD = '{{- $old := (lookup "v1" "Secret" .Release.Namespace "db").data | default dict }}\n';

for (const [helm, otherHelm] of [
  ['helm3', 'helm4'],
  ['helm4', 'helm3'],
] as const) {
  describeWith([helm, otherHelm], `generated values with ${helm}`, () => {
    describe('no commit, no change', () => {
      test('the same inputs give the same bytes, and Helm does not run again', async () => {
        const bin = folderWith({ helm: `#!/bin/sh\necho >> "$0.log"\nexec ${toolPath(helm)} "$@"\n` });
        chmodSync(join(bin, 'helm'), 0o755);
        const app = application(helm, withoutLookup, { PATH: `${bin}:${process.env.PATH}` });
        const first = await app.generate();
        const runs = readFileSync(join(bin, 'helm.log'));
        expect(await app.generate()).toBe(first);
        rmSync(join(app.stateDir, 'cache'), { recursive: true });
        expect(await app.generate()).toBe(first);
        expect(readFileSync(join(bin, 'helm.log'))).toEqual(runs);
      });

      test('another Kubernetes, another Helm and files of others change nothing', async () => {
        const app = application(helm, withoutLookup);
        const first = await app.generate();
        expect(await app.generate({ env: { KUBE_VERSION: '1.34' }, helm: otherHelm })).toBe(first);
        expect(await app.generate({ files: { 'README.md': 'new', 'values-staging.yaml': 'host: x' } })).toBe(first);
      });

      test('what a new CRD really changes gets through, and restarts the pods that read it', async () => {
        const app = application(helm, withoutLookup);
        const [before, after] = [await app.generate(), await app.generate(MONITORING)];
        expect(secretIn(after, 'app.conf')).toBe(secretIn(before, 'app.conf').replace('secret_', 'metrics = on\n$&'));
        expect(checksumIn(after)).not.toBe(checksumIn(before));
        expect(await app.generate()).toBe(before);
      });

      test('a new object gets the kept password, and restarts nothing', async () => {
        const app = application(helm, {
          'templates/secret.yaml': `{{ $password := randAlphaNum 20 }}
${holder('Secret', 'db', 'data:\n  password: {{ b64enc $password }}')}${IF_MONITORED}
---
${holder('Secret', 'scrape', 'stringData:\n  url: http://u:{{ $password }}@db')}{{ end }}`,
          'templates/deployment.yaml': deployment,
        });
        const [before, after] = [await app.generate(), await app.generate(MONITORING)];
        expect(secretIn(after)).toBe(secretIn(before));
        expect(objectIn(after, 'scrape').stringData.url).toBe(`http://u:${secretIn(before)}@db`);
        expect(checksumIn(after)).toBe(checksumIn(before));
      });

      test('a new CRD leaves the checksum of an object with a generated name alone', async () => {
        const app = application(helm, {
          'templates/job.yaml': `{{ $token := randAlpha 20 }}
apiVersion: v1
kind: Pod
metadata:
  name: seed-{{ randAlpha 8 | lower }}
  annotations: { checksum/token: {{ sha256sum $token | quote }} }
spec: { containers: [{ name: seed, args: [{{ $token | quote }}] }] }`,
        });
        const before = await app.generate();
        expect(await app.generate(MONITORING)).toBe(before);
      });

      test('a file gains a copy of its password, and a new one', async () => {
        const lines = `key = {{ $p }}${IF_MONITORED}\n    copy = {{ $p }}\n    token = {{ randAlpha 20 }}{{ end }}`;
        const app = application(helm, secret(`{{ $p := randAlpha 20 }}stringData:\n  conf: |-\n    ${lines}`));
        const confIn = (output: string) => objectIn(output, 'db').stringData.conf;
        const key = confIn(await app.generate()).replace('key = ', '');
        expect(confIn(await app.generate(MONITORING))).toMatch(
          new RegExp(`^key = ${key}\ncopy = ${key}\ntoken = \\w+$`),
        );
      });

      test.each([
        ['moves', `${IF_MONITORED}\n  moved: {{ $p }}{{ else }}\n  password: {{ $p }}{{ end }}`, 'stringData.password'],
        ['is hashed', `\n  password: {{ $p }}${IF_MONITORED}\n  hash: {{ bcrypt $p }}{{ end }}`, 'stringData.hash'],
      ])('where a value %s and cannot be kept, the render fails and names it', async (_, keys, field) => {
        const app = application(helm, secret(`{{ $p := randAlpha 20 }}stringData:${keys}`));
        const { password } = objectIn(await app.generate(), 'db').stringData;
        const { status, stdout, stderr } = await app.attempt(MONITORING);
        expect([status, stdout]).toEqual([2, '']);
        expect(stderr).toContain(`Secret db ${field}`);
        expect(stderr).not.toContain(password);
      });

      test('the date is a generated value too, beside lookups', async () => {
        const stamp = holder('ConfigMap', 'stamp', 'data:\n  at: "{{ dateInZone "05 2006" now "UTC" }}"');
        const app = application(helm, { ...withLookup, 'templates/stamp.yaml': stamp });
        const first = await app.generate();
        await new Promise((resolve) => setTimeout(resolve, 1000));
        expect(await app.generate(MONITORING)).toBe(first);
      });
    });

    describe('lookups', () => {
      test('keep a password across an edit and an upgrade, from the first answer on', async () => {
        const app = application(helm, withLookup);
        const first = await app.generate();
        const edited = await app.generate({
          set: { replicas: '3' },
          files: { 'Chart.yaml': 'apiVersion: v2\nname: store\nversion: 2.0.0\n' },
        });
        expect(edited).toBe(first.replace('"replicas":1', '"replicas":3'));
      });

      test('a chart without them regenerates on an edit, but keeps its password once it learns to look', async () => {
        const app = application(helm, secret('data:\n  password: {{ randAlphaNum 20 | b64enc }}'));
        const [first, edited] = [await app.generate(), await app.generate({ set: { replicas: '2' } })];
        expect(secretIn(edited)).not.toBe(secretIn(first));
        expect(secretIn(await app.generate({ files: withLookup }))).toBe(secretIn(edited));
      });

      test('a new key is generated once, even by a chart that refuses a Secret without it', async () => {
        const app = application(helm, withLookup);
        const first = await app.generate();
        const text = `${OLD}{{ if and $old (not $old.token) }}{{ fail "no token" }}{{ end }}
${holder('Secret', 'db', 'data:{{ range list "password" "token" }}\n  {{ . }}: {{ get $old . | default (randAlpha 20 | b64enc) }}{{ end }}')}`;
        const files = { 'templates/secret.yaml': text };
        const [upgraded, edited] = [await app.generate({ files }), await app.generate({ files, set: { a: 'b' } })];
        expect(secretIn(upgraded)).toBe(secretIn(first));
        expect(edited).toBe(upgraded);
      });

      test('a chart that looks only on an upgrade keeps its password too', async () => {
        const found = '(lookup "v1" "Secret" .Release.Namespace "db").data.password';
        const password = `{{ if .Release.IsInstall }}{{ randAlpha 20 | b64enc }}{{ else }}{{ ${found} }}{{ end }}`;
        const app = application(helm, { ...withLookup, ...secret(`data:\n  password: ${password}`) });
        expect(await app.generate()).toBe(await app.generate({ set: { a: 'b' } }));
      });

      test('a new certificate is signed by the remembered CA', async () => {
        const find = (name: string) => `(lookup "v1" "Secret" .Release.Namespace "${name}").data`;
        const app = application(helm, {
          'templates/tls.yaml': `{{ $ca := genCA "ca" 365 }}{{ with ${find('ca')} }}{{ $ca = buildCustomCert .crt .key }}{{ end }}
${holder('Secret', 'ca', 'data:\n  crt: {{ b64enc $ca.Cert }}\n  key: {{ b64enc $ca.Key }}')}{{ if .Values.leaf }}
---
${holder('Secret', 'leaf', `data:\n  crt: {{ (${find('leaf')}).crt | default (b64enc (genSignedCert "a" nil nil 365 $ca).Cert) }}`)}{{ end }}`,
        });
        const ca = new X509Certificate(secretIn(await app.generate(), 'crt', 'ca'));
        const leaf = new X509Certificate(secretIn(await app.generate({ set: { leaf: 'true' } }), 'crt', 'leaf'));
        expect(leaf.verify(ca.publicKey)).toBe(true);
      });

      test('work for ConfigMaps, stringData and lists, and find nothing else', async () => {
        const app = application(helm, {
          'templates/all.yaml': `{{ $id := uuidv4 }}{{ range (lookup "v1" "ConfigMap" "" "").items }}{{ $id = .data.id }}{{ end }}
{{ if or (lookup "v1" "Namespace" "" "v1") (lookup "v1" "Service" "" "") (lookup "x.io/v1" "X" "prod" "db") (lookup "v1" "Secret" "other" "db") }}{{ fail "found" }}{{ end }}
${OLD}${holder('ConfigMap', 'ids', 'data:\n  id: {{ $id }}')}---
${holder('Secret', 'db', 'stringData:\n  password: {{ $old.password | default "" | b64dec | default (randAscii 20) | quote }}')}---
apiVersion: unknown.example/v1
kind: Widget
metadata: { name: widget }`,
        });
        expect(await app.generate({ set: { a: 'b' } })).toBe(await app.generate());
      });
    });

    describe('a real change is never masked', () => {
      test("the user's password wins over the one that the chart finds", async () => {
        const app = application(helm, withLookup);
        const outputs = [await app.generate()];
        for (const password of ['first', 'second']) outputs.push(await app.generate({ set: { password } }));
        expect(outputs.slice(1).map((output) => secretIn(output))).toEqual(['first', 'second']);
        expect(new Set(outputs.map(checksumIn)).size).toBe(3);
      });

      test('so does one under a salted hash, which stays while the password does', async () => {
        const app = application(helm, {
          'templates/secret.yaml':
            OLD +
            holder(
              'Secret',
              'db',
              'data:\n  auth: {{ $old.auth | default (htpasswd "u" (.Values.password | default (randAlpha 9)) | b64enc) }}',
            ),
        });
        const generated = await app.generate();
        const first = await app.generate({ set: { password: 'first' } });
        expect(first).not.toBe(generated);
        expect(await app.generate({ set: { password: 'second' } })).not.toBe(first);
        expect(await app.generate({ set: { password: 'first', a: 'b' } })).toBe(first);
      });

      test('an object that the chart omits once it finds it stays, and so does a copy of its password', async () => {
        const app = application(helm, {
          'templates/once.yaml': `${OLD}{{ if not $old }}{{ $password := randAlphaNum 20 }}
${holder('Secret', 'db', 'data:\n  password: {{ b64enc $password }}')}---
apiVersion: batch/v1
kind: Job
metadata: { name: setup }
spec: { template: { spec: { containers: [{ name: setup, args: ["--password={{ $password }}"] }] } } }
{{ end }}`,
        });
        const first = await app.generate();
        expect(first).toContain(`--password=${secretIn(first)}`);
        expect(await app.generate({ set: { a: 'b' } })).toBe(first);
      });

      test('an omitted object with a random name stays too', async () => {
        const job = `${OLD}{{ if not $old }}${holder('Pod', 'setup-{{ randAlpha 8 | lower }}', '')}{{ end }}`;
        expect(await application(helm, { ...withLookup, 'templates/job.yaml': job }).generate()).toContain('"setup-');
      });

      test('an edit reaches a file, and a line, that the chart would rather take whole from the cluster', async () => {
        const conf = 'printf "host = %s\\nurl = db://u:%s@%s\\n" .Values.host (randAlphaNum 20) .Values.host | b64enc';
        const app = application(helm, {
          'templates/secret.yaml': OLD + holder('Secret', 'db', `data:\n  conf: {{ $old.conf | default (${conf}) }}`),
          'templates/deployment.yaml': deployment,
        });
        const before = await app.generate({ set: { host: 'one' } });
        const after = await app.generate({ set: { host: 'two.example' } });
        expect(secretIn(after, 'conf')).toBe(secretIn(before, 'conf').replace(/one$/gm, 'two.example'));
        expect(checksumIn(after)).not.toBe(checksumIn(before));
      });

      test('where an edit cannot reach such a file, the render fails', async () => {
        const lines =
          '{{ range splitList "-" .Values.users }}{{ $conf = printf "%s%s = %s\\n" $conf . (randAlpha 20) }}{{ end }}';
        const body = 'data:\n  conf: {{ $old.conf | default (b64enc $conf) }}';
        const app = application(helm, {
          'templates/secret.yaml': `${OLD}{{ $conf := "" }}${lines}\n${holder('Secret', 'db', body)}`,
        });
        await app.generate({ set: { users: 'ann' } });
        expect((await app.attempt({ set: { users: 'ann-bob' } })).stderr).toContain('Secret db data.conf');
      });

      test('an edit reaches the file of a chart without lookups', async () => {
        const app = application(helm, withoutLookup);
        await app.generate();
        expect(secretIn(await app.generate({ set: { host: 'cache' } }), 'app.conf')).toContain('host = cache\n');
      });

      test('map order stays put, although two renders mostly agree on it', async () => {
        const app = application(helm, {
          'values.yaml': 'hosts: { a: 1, b: 2 }',
          ...secret('stringData:\n  hosts: {{ keys .Values.hosts | join "," }}'),
          'templates/deployment.yaml': deployment,
        });
        const first = await app.generate();
        expect((await app.state(['list'])).stdout).toContain('shop');
        for (let minor = 20; minor < 25; minor++) {
          expect(await app.generate({ env: { KUBE_VERSION: `1.${minor}` } })).toBe(first);
        }
      });
    });

    test('a preview disturbs nothing, and a rollback gets its old bytes', async () => {
      const token = holder('Secret', 'token', 'data:\n  token: {{ randAlphaNum 20 | b64enc }}');
      const app = application(helm, { ...withLookup, 'templates/token.yaml': token });
      const first = await app.generate();
      await app.generate({ set: { password: 'only-a-preview' } });
      expect(await app.generate()).toBe(first);
      const next = await app.generate({ set: { replicas: '2' } });
      expect(secretIn(next)).toBe(secretIn(first));
      rmSync(join(app.stateDir, 'cache'), { recursive: true });
      expect(await app.generate()).toBe(first);
    });

    describe('certificates', () => {
      const tls = (days: number) => ({
        'templates/tls.yaml': `{{ $ca := genCA "ca" ${days} }}
${holder('Secret', 'tls', 'data:\n  crt: {{ b64enc $ca.Cert }}\n  key: {{ b64enc $ca.Key }}')}`,
      });

      test('fail the render in their last 30 days, and are renewed without the password', async () => {
        const app = application(helm, { ...withLookup, ...tls(365) });
        const first = await app.generate();
        expect(await app.generate({ env: daysLater(334) })).toBe(first);
        expect((await app.state(['list'], { env: daysLater(304) })).status).toBe(0);
        expect((await app.state(['list'], { env: daysLater(306) })).status).toBe(1);

        const { status, stdout, stderr } = await app.attempt({ env: daysLater(336) });
        expect([status, stdout]).toEqual([2, '']);
        expect(stderr).toContain('Secret tls data.crt expires on');
        expect(await outputOf(app.state(suggested(stderr, 'forget --certificates')))).toContain('No password changes');
        const renewed = await app.generate();
        expect(secretIn(renewed, 'crt', 'tls')).not.toBe(secretIn(first, 'crt', 'tls'));
        expect(secretIn(renewed)).toBe(secretIn(first));
      });

      test('a short one fails in the last third of its life, and takes no password with it unasked', async () => {
        const conf = OLD + holder('Secret', 'conf', 'stringData:\n  ini: "{{ $old.password }} {{ randAlpha 20 }}"');
        const app = application(helm, { ...withLookup, ...tls(9), 'templates/conf.yaml': conf });
        const first = await app.generate();
        expect((await app.attempt({ env: daysLater(6.1) })).stderr).toContain('state forget --certificates');
        const refusal = await app.state(['forget', 'shop', '--certificates']);
        expect(refusal.status).toBe(1);
        expect(refusal.stdout.match(/^ {2}.*/gm)).toEqual(['  Secret conf stringData.ini']);
        expect(await app.generate({ env: daysLater(5.9) })).toBe(first);
        await outputOf(app.state(['forget', 'shop', '--certificates', '--yes']));
        expect(objectIn(await app.generate(), 'conf')).not.toEqual(objectIn(first, 'conf'));
      });
    });

    describe('values are neither leaked nor lost', () => {
      test('each Application, namespace and chart has its own', async () => {
        const app = application(helm, withLookup);
        const outputs = await Promise.all([
          app.generate(),
          app.generate({ env: { ARGOCD_APP_NAME: 'team_shop' } }),
          app.generate({ env: { ARGOCD_APP_NAMESPACE: 'test' } }),
          app.generate({ files: { 'Chart.yaml': 'apiVersion: v2\nname: other\nversion: 1.0.0\n' } }),
        ]);
        expect(new Set(outputs.map((output) => secretIn(output))).size).toBe(4);
        expect(statSync(app.stateDir).mode & 0o777).toBe(0o700);
      });

      test.each([{ ARGOCD_APP_PROJECT_NAME: 'other' }, { ARGOCD_APP_SOURCE_REPO_URL: 'https://git.example/fork' }])(
        'with %o the render fails until the values are moved',
        async (env) => {
          const app = application(helm, withLookup);
          const first = await app.generate();
          expect(await app.generate({ env: { ARGOCD_APP_SOURCE_REPO_URL: 'https://GIT.example/shop/' } })).toBe(first);
          const { status, stdout, stderr } = await app.attempt({ env });
          expect([status, stdout]).toEqual([2, '']);
          expect(stderr).toContain('unflap state forget');
          await outputOf(app.state(suggested(stderr, 'move')));
          expect(await app.generate({ env })).toBe(first);
        },
      );

      test.each([{ ARGOCD_APP_REVISION: 'streamed' }, { UNFLAP_STATE_SKIP_PROJECTS: 'lab, retail' }])(
        'with %o nothing is read or written',
        async (env) => {
          const app = application(helm, withLookup);
          await app.generate({ env });
          expect(existsSync(app.stateDir)).toBe(false);
          const remembered = secretIn(await app.generate());
          expect(secretIn(await app.generate({ env }))).not.toBe(remembered);
        },
      );
    });

    test('a chart that generates nothing with these values stores nothing', async () => {
      const unused = '{{ if .Values.hosts }}# {{ keys .Values.hosts }} {{ now }} {{ randInt 1 3 }}{{ end }}';
      const app = application(helm, { ...withLookup, 'templates/unused.yaml': unused });
      await app.generate({ set: { password: 'mine' } });
      expect((await app.state(['list'])).stdout).toBe('Nothing is remembered.\n');
    });
  });
}
