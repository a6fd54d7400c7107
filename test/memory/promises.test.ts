import { chmodSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { compareSync } from 'bcryptjs';
import { describe, expect, test } from 'vitest';
import { describeWith, pathWith, toolPath } from '../support/needs.ts';
import { folderWith, jsonLines, outputOf } from '../support/run.ts';
import {
  application,
  checksumIn,
  failureOf,
  fileWith,
  holder,
  IF_MONITORED,
  MONITORING,
  NATIVE,
  objectIn,
  secret,
  secretIn,
  suggested,
  withLookup,
  withoutLookup,
} from './support.ts';

const EDIT = { set: { replicas: '2' } };

describeWith(['helm3', 'helm4', 'kustomize'], 'generated values', () => {
  describe.each([
    ['helm3', 'helm4'],
    ['helm4', 'helm3'],
  ] as const)('with %s', (helm, otherHelm) => {
    test('a chart renders as natively, with every function and way to call one', async () => {
      const files = {
        'values.yaml': 'map: { b: 2, a: [1] }\nnested: \'{{ tpl "{{ len (randAlpha 7) }}" . }}\'',
        'crds/widget.yaml': `${holder('ConfigMap', 'one', '')}---\n${holder('ConfigMap', 'two', '')}`,
        'templates/hook.yaml': holder('Pod', 'hook', '  annotations: { helm.sh/hook: test }'),
        'templates/widget.yaml': `apiVersion: unknown.example/v1\nkind: Widget\nmetadata: { name: widget }\nspec:
  {{- /* randAlpha in a comment }} */}}
  text: "{{ "randAlpha 3 }}" }} {{ \`now\` }} {{ .Values.now | default 'a' }}"
  lengths: {{ list (len (randAlphaNum 5)) (6 | randNumeric | len) (len uuidv4) (randBytes 3 | b64dec | len) (randAscii 4 | len) }}
  types: {{ list (typeOf (randInt 3 4)) (typeOf now) (typeOf (keys .Values.map)) (typeOf (values .Values.map)) | quote }}
  one: {{ randInt 3 4 }} {{ shuffle "aaa" }} {{ gt now.Year 2000 }} {{ now.Format "2006" | len }} {{ date "06" 0 }} {{ ago "" }}
  long: {{ now | dateModify "-49h" | durationRound }} {{ htmlDate .Values.absent | len }} {{ now | dateModify "-2h" | ago }}
  keys: x{{ keys .Values.map (dict "c" 1) | sortAlpha }} {{ .Values.map | values | len }} {{ range $i, $k := keys (dict "z" 1) }}{{ $k }}{{ end }}
  crypto: {{ encryptAES "k" "plain" | decryptAES "k" }} {{ htpasswd "a:b" "c" | nospace }} {{ htpasswd "u" "p" | trunc 9 }}
  {{- $ca := genCAWithKey "ca" 1 (genPrivateKey "ecdsa") }}{{ $leaf := genSignedCert "a" nil (list "b") 1 $ca }}
  pem: x{{ (buildCustomCert (b64enc $leaf.Cert) (b64enc $leaf.Key)).Cert | trunc 27 }}
  tpl: {{ tpl .Values.nested . }}{{ if lookup "v1" "Secret" "prod" "db" }}found{{ end }}
  cluster: {{ .Capabilities.KubeVersion.Version }} {{ .Capabilities.APIVersions | uniq | sortAlpha | join "," }}
  release: {{ .Release.IsInstall }} {{ .Release.Revision }} {{ .Template.Name }} {{ len .Files }}
  last: |+
    kept

`,
      };
      const app = application(helm, files, {
        KUBE_API_VERSIONS: 'v1,v1/Pod,apps/v1,apps/v1/Deployment,x.example/v1/Thing',
      });
      expect(await app.generate()).toBe(await app.generate(NATIVE));
    });

    test('the same inputs give the same bytes, on any Helm, and a chart with nothing that varies runs once', async () => {
      const bin = folderWith({ helm: `#!/bin/sh\necho >> "$0.log"\nexec ${toolPath(helm)} "$@"\n` });
      chmodSync(join(bin, 'helm'), 0o755);
      const runs = () => readFileSync(join(bin, 'helm.log')).length;
      const settings = { PATH: `${bin}:${process.env.PATH}` };
      await application(helm, { 'templates/a.yaml': holder('ConfigMap', 'a', '') }, settings).generate();
      expect(runs()).toBe(1);

      const app = application(helm, withoutLookup, settings);
      const first = await app.generate();
      const before = runs();
      expect(await app.generate()).toBe(first);
      expect(runs()).toBe(before);
      await app.generate(EDIT);
      expect(runs()).toBe(before + 2);
      rmSync(join(app.stateDir, 'cache'), { recursive: true });
      expect(await app.generate({ env: { KUBE_VERSION: '1.34', PATH: pathWith(otherHelm) } })).toBe(first);
    });

    test('a chart that Kustomize inflates keeps its password, under a patch and a prefix', async () => {
      const inCharts = Object.fromEntries(
        Object.entries(withLookup).map(([name, text]) => [`charts/proxy/${name}`, text]),
      );
      const kustomization = 'namePrefix: a-\nhelmCharts:\n  - name: proxy\n    releaseName: proxy\n';
      const files = {
        ...inCharts,
        'charts/proxy/values.yaml': 'replicas: 1\n',
        'charts/proxy/Chart.yaml': 'apiVersion: v2\nname: proxy\nversion: 1.0.0',
        'kustomization.yaml': kustomization,
      };
      const env = {
        PATH: pathWith(helm, 'kustomize'),
        UNFLAP_KUSTOMIZE_BUILD_OPTIONS: '--enable-helm',
        ARGOCD_APP_PARAMETERS: 'null',
      };
      const app = application(helm, files, env);
      const first = await app.generate();
      const edited = await app.generate({
        files: { 'kustomization.yaml': `${kustomization}    valuesInline: { replicas: 3 }\n` },
      });
      expect(edited).toBe(first.replace('"replicas":1', '"replicas":3'));

      const copy =
        'replacements:\n  - source: { kind: Secret, fieldPath: data.password }\n    targets:\n      - select: { kind: Deployment }\n        fieldPaths: [spec.template.spec.containers.0.name]\n';
      const message = await failureOf(app.attempt({ files: { 'kustomization.yaml': kustomization + copy } }));
      expect(message).toContain('Deployment a-web spec.template.spec.containers');
    });
  });

  describe('a password survives', () => {
    test.each([
      ['with a lookup', withLookup],
      ['without one', withoutLookup],
    ])('an edit and an upgrade, %s, and no pod restarts', async (_, chart) => {
      const app = application('helm3', chart);
      const first = await app.generate();
      const edited = await app.generate({
        set: { replicas: '3' },
        files: { 'Chart.yaml': 'apiVersion: v2\nname: store\nversion: 2.0.0\n' },
      });
      expect(edited).toBe(first.replace('"replicas":1', '"replicas":3'));
    });

    test('being built a character at a time, next to another that goes', async () => {
      const hex =
        '{{ define "hex" }}{{ range $i := until 64 }}{{ mod (randNumeric 4 | atoi) 16 | printf "%x" }}{{ end }}{{ end }}';
      const app = application('helm3', {
        'templates/_hex.tpl': hex,
        ...secret(`stringData:
  first: x{{ .Values.first | default "" }}{{ if not .Values.first }}{{ include "hex" . }}{{ end }}
  second: x{{ include "hex" . }}`),
      });
      const { first, second } = objectIn(await app.generate(), 'db').stringData;
      expect([first, second]).toEqual([expect.stringMatching(/^x[\da-f]{64}$/), expect.not.stringContaining(first)]);
      expect(objectIn(await app.generate({ set: { first: 'mine' } }), 'db').stringData).toEqual({
        first: 'xmine',
        second,
      });
      expect(objectIn(await app.generate(EDIT), 'db').stringData).toEqual({ first, second });
    });

    test('its call moving to another file, function, length and field', async () => {
      const app = application('helm3', secret('data:\n  password: {{ randAlphaNum 10 | b64enc }}'));
      const password = secretIn(await app.generate());
      const files = {
        'templates/secret.yaml': '',
        'templates/moved.yaml': holder(
          'Secret',
          'db',
          'stringData:\n  token: {{ uuidv4 }}\n  password: {{ randAlpha 30 }}',
        ),
      };
      expect(objectIn(await app.generate({ files }), 'db').stringData.password).toBe(password);
    });

    test('edits around it in a file, and those restart the pods', async () => {
      const app = application('helm3', withoutLookup);
      const [before, after] = [await app.generate(), await app.generate({ ...MONITORING, set: { host: 'cache' } })];
      expect(secretIn(after, 'app.conf')).toBe(
        secretIn(before, 'app.conf').replace('localhost', 'cache').replace('secret_', 'metrics = on\n$&'),
      );
      expect(checksumIn(after)).not.toBe(checksumIn(before));
      expect(await app.generate()).toBe(before);
    });

    test('edits to its own line', async () => {
      const app = application(
        'helm3',
        fileWith(
          'url = db://u:{{ randAlpha 20 }}@{{ .Values.host }}\ndsn = host={{ .Values.host }} password={{ randAlpha 20 }}',
        ),
      );
      const before = secretIn(await app.generate({ set: { host: 'one.example' } }), 'conf');
      expect(secretIn(await app.generate({ set: { host: 'two.example' } }), 'conf')).toBe(
        before.replaceAll('one.', 'two.'),
      );
    });

    test('its object going and coming back, and a copy of it is the same', async () => {
      const copy = holder('Secret', 'scrape', 'stringData:\n  url: http://u:{{ $password }}@db');
      const app = application('helm3', {
        'templates/secret.yaml': `{{ $password := randAlphaNum 20 }}\n${holder('Secret', 'db', 'data:\n  password: {{ b64enc $password }}')}${IF_MONITORED}\n---\n${copy}  own: {{ uuidv4 }}{{ end }}`,
      });
      const [first, without] = [await app.generate(MONITORING), await app.generate()];
      expect(objectIn(first, 'scrape').stringData.url).toBe(`http://u:${secretIn(without)}@db`);
      expect(await app.generate({ ...MONITORING, ...EDIT })).toBe(first);
    });

    test.each([
      ['hashed', 'randAlphaNum 32 | sha256sum'],
      ['cut short', 'uuidv4 | trunc 6'],
      ['of few outcomes', 'randInt 0 1000'],
      ['a time', 'now | unixEpoch'],
      ['shuffled', 'print (randNumeric 1) (randAscii 20 | replace "a" "b" | substr 3 18) | shuffle'],
      ['under tpl', 'tpl "{{ randAlpha 20 }}" .'],
      ['only hashed by bcrypt', 'htpasswd "u" (randAlpha 20)'],
    ])('where it is %s, even when its call moves', async (_, expression) => {
      const body = `data:\n  password: {{ ${expression} | toString | b64enc }}`;
      const app = application('helm3', secret(body));
      const first = await app.generate();
      const files = { 'templates/secret.yaml': '', 'templates/moved.yaml': holder('Secret', 'db', body) };
      expect(await app.generate({ files })).toBe(first);
    });

    test('in a hook that runs only on install', async () => {
      const annotations = '  annotations: { helm.sh/hook: pre-install }\n';
      const app = application(
        'helm3',
        secret(`${annotations}data:\n  key: {{ .Values.key | default (randAlphaNum 32 | b64enc) | b64enc }}`),
      );
      expect(await app.generate(EDIT)).toBe(await app.generate());
    });
  });

  describe('no edit is masked', () => {
    test('in a file that the chart reads by a computed name', async () => {
      const app = application('helm3', {
        ...fileWith('{{ .Files.Get .Values.policy }}\nkey = {{ randAlpha 20 }}'),
        'values.yaml': 'policy: p.txt',
      });
      const before = secretIn(await app.generate({ files: { 'p.txt': 'allow a, deny b' } }), 'conf');
      const after = secretIn(await app.generate({ files: { 'p.txt': 'allow b, deny a' } }), 'conf');
      expect(after).toBe(before.replace('allow a, deny b', 'allow b, deny a'));
    });

    test("a user's password wins, and the generated one returns", async () => {
      const app = application('helm3', withLookup);
      const outputs = [await app.generate()];
      for (const password of ['first', 'second']) outputs.push(await app.generate({ set: { password } }));
      expect(outputs.slice(1).map((output) => secretIn(output))).toEqual(['first', 'second']);
      expect(new Set(outputs.map(checksumIn)).size).toBe(3);
      expect(await app.generate({ set: { a: 'b' } })).toBe(outputs[0]);
    });

    test('a salted hash stays for as long as its password does', async () => {
      const app = application('helm3', secret('data:\n  password: {{ htpasswd "u" .Values.password | b64enc }}'));
      const [first, second] = [
        await app.generate({ set: { password: 'first' } }),
        await app.generate({ set: { password: 'second' } }),
      ];
      expect(compareSync('second', secretIn(second).slice(2))).toBe(true);
      expect(await app.generate({ set: { password: 'first', a: 'b' } })).toBe(first);
    });

    test("a map's keys are always sorted, and need no record", async () => {
      const hosts = '{{ keys .Values.hosts | join "," }} {{ values .Values.hosts | join "," }}';
      const app = application('helm3', {
        'values.yaml': 'hosts: { c: 1, a: 2, b: 3 }',
        ...secret(`stringData:\n  hosts: ${hosts}`),
      });
      expect(objectIn(await app.generate(), 'db').stringData.hosts).toBe('a,b,c 2,3,1');
      expect((await app.state(['list'])).stdout).toBe('Nothing is remembered.\n');
    });
  });

  describe("nobody gets another's password", () => {
    const USERS = '{{ range splitList " " .Values.users }}';
    const passwordsIn = (text: string) => text.match(/[A-Za-z]{20}/g) ?? [];
    test.each([
      ['lines', fileWith(`${USERS}{{ . }} = {{ randAlpha 20 }}\n{{ end }}`)],
      ['sections', fileWith(`${USERS}[{{ . }}]\npassword = {{ randAlpha 20 }}\n{{ end }}`)],
      [
        'one joined line',
        fileWith(`{{ $all := list }}${USERS}{{ $all = append $all (randAlpha 20) }}{{ end }}{{ join "," $all }}`),
      ],
      ['keys', secret(`stringData:${USERS}\n  {{ . }}: {{ randAlpha 20 }}{{ end }}`)],
    ])('when users in %s come, go and move', async (_, chart) => {
      const app = application('helm3', chart);
      const passwords = async (users: string) => {
        const { data, stringData } = objectIn(await app.generate({ set: { users } }), 'db');
        return data ? passwordsIn(atob(data.conf)) : users.split(' ').map((user) => stringData[user]);
      };
      const [ann, bob] = await passwords('ann bob');
      const [cat, ...others] = await passwords('cat bob');
      expect(others).toEqual([bob]);
      expect([ann, bob]).not.toContain(cat);
      expect(await passwords('bob ann cat')).toEqual([bob, ann, cat]);
    });

    test('a helper that serves a list keeps each to the name in its item', async () => {
      const list = `${USERS}- password: {{ include "new" . }}\n  user: {{ . }}\n{{ end }}`;
      const app = application('helm3', {
        ...fileWith(list),
        'templates/_new.tpl': '{{ define "new" }}{{ randAlpha 20 }}{{ end }}',
      });
      const passwords = async (users: string) => passwordsIn(secretIn(await app.generate({ set: { users } }), 'conf'));
      const [, bob] = await passwords('ann bob');
      expect(await passwords('bob')).toEqual([bob]);
    });

    test.each(['keep', 'renew'])(
      'where a line is reworded the render fails, until someone says: %s',
      async (choice) => {
        const app = application('helm3', fileWith('ann = {{ randAlpha 20 }}'));
        const [password] = passwordsIn(secretIn(await app.generate(), 'conf'));
        const files = fileWith('cat = {{ randAlpha 20 }}');
        const message = await failureOf(app.attempt({ files }));
        expect(message).toContain('Secret db data.conf: a line with a generated value has gone');
        await outputOf(app.state(suggested(message, `allow --${choice}`)));
        expect(secretIn(await app.generate({ files }), 'conf') === `cat = ${password}`).toBe(choice === 'keep');
      },
    );

    test('where two passwords become one, the render fails', async () => {
      const app = application('helm3', secret('stringData:\n  a: {{ randAlpha 20 }}\n  b: {{ randAlpha 20 }}'));
      await app.generate();
      const files = secret('{{ $p := randAlpha 20 }}stringData:\n  a: {{ $p }}\n  b: {{ $p }}');
      expect(await failureOf(app.attempt({ files }))).toContain('Secret db data.b: the chart now puts one value');
    });
  });

  describe('names, stamps and times', () => {
    const chart = {
      ...secret('data:\n  password: {{ randAlpha 20 | b64enc }}'),
      'templates/stamp.yaml': holder('ConfigMap', 'stamp', 'data:\n  at: {{ now | quote }}'),
      'templates/job.yaml': `{{ $suffix := randAlphaNum 5 | lower }}
apiVersion: batch/v1
kind: Job
metadata:
  name: seed-{{ $suffix }}
  annotations:
    rollme: {{ randAlphaNum 5 | quote }}
    hashed: {{ randAlphaNum 5 | sha256sum }}
    short: x{{ uuidv4 | trunc 4 }}
spec: { parallelism: {{ .Values.replicas | default 1 }}, template: { spec: { containers: [{ name: seed-{{ $suffix }} }] } } }`,
    };
    const stampsIn = (output: string) => {
      const { name, annotations } = jsonLines(output).find(({ kind }) => kind === 'Job').metadata;
      return [name, annotations.rollme, annotations.hashed, objectIn(output, 'stamp').data.at];
    };

    test('change exactly when the rest of the output does, and a rollback gets its own', async () => {
      const app = application('helm3', chart);
      const first = await app.generate();
      expect(await app.generate({ set: { unused: 'edit' } })).toBe(first);
      const edited = await app.generate(EDIT);
      expect(stampsIn(edited).filter((stamp) => stampsIn(first).includes(stamp))).toEqual([]);
      expect(secretIn(edited)).toBe(secretIn(first));
      expect(await app.generate()).toBe(first);
    });

    test('the configuration can keep one, or renew a password', async () => {
      const fields = [
        { match: { kind: 'Job' }, path: 'metadata.annotations.rollme', action: 'keep' },
        { match: { kind: 'Secret' }, path: 'data', action: 'renew' },
      ];
      const app = application('helm3', { ...chart, '.unflap.yaml': JSON.stringify({ generated: { fields } }) });
      const [first, edited] = [await app.generate(), await app.generate(EDIT)];
      expect(stampsIn(edited)[1]).toBe(stampsIn(first)[1]);
      expect(secretIn(edited)).not.toBe(secretIn(first));
    });
  });

  describe('values are neither leaked nor lost', () => {
    test('each Application, namespace and chart has its own', async () => {
      const app = application('helm3', withLookup);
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
        const app = application('helm3', withLookup);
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
        const app = application('helm3', withLookup);
        await app.generate({ env });
        expect(existsSync(app.stateDir)).toBe(false);
        const remembered = secretIn(await app.generate());
        expect(secretIn(await app.generate({ env }))).not.toBe(remembered);
      },
    );
  });

  test('a chart that generates nothing with these values stores nothing', async () => {
    const app = application('helm3', withLookup);
    await app.generate({ set: { password: 'mine' } });
    expect((await app.state(['list'])).stdout).toBe('Nothing is remembered.\n');
  });

  test('a chart that fails after a lookup says which found nothing', async () => {
    const guard = '{{ if not (lookup "v1" "Secret" .Release.Namespace "login") }}{{ fail "create it first" }}{{ end }}';
    const app = application('helm3', { 'templates/guard.yaml': guard });
    const message = await failureOf(app.attempt());
    expect(message).toMatch(/create it first.*the lookup of Secret "login" in templates\/guard.yaml:1 found nothing/s);
    expect(await failureOf(app.attempt(NATIVE))).toBe(message);
  });
});
