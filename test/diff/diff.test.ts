import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { diff } from '../../src/diff/diff.ts';
import { readManifests } from '../../src/manifest/read.ts';
import type { Fields } from '../../src/manifest/value.ts';
import { toJson } from '../../src/manifest/write.ts';
import { deployment, normalizeWith, widget } from '../config/support.ts';
import { objectsIn } from '../support/cases.ts';
import { folderWith, unflap } from '../support/run.ts';

async function report(
  desired: string,
  live: string,
  { config = '', namespace = undefined as string | undefined } = {},
) {
  return diff([{ normalized: await normalizeWith(config, desired), namespace }], readManifests(live));
}
const differences = async (...args: Parameters<typeof report>) => (await report(...args)).objects[0].differences;
const paths = async (...args: Parameters<typeof report>) => (await differences(...args)).map(({ path }) => path);
const statuses = async (...args: Parameters<typeof report>) =>
  (await report(...args)).objects.map(({ status }) => status);

/** The object as it is live after `applied` was synced, with more metadata. */
function synced(live: string, applied = live, metadata = {}) {
  const [object] = objectsIn(live);
  const { annotations, ...rest } = { ...(object.metadata as object), ...metadata } as { annotations?: object };
  const last = { 'kubectl.kubernetes.io/last-applied-configuration': toJson(objectsIn(applied)[0]) };
  return `---\n${toJson({ ...object, metadata: { ...rest, annotations: { ...annotations, ...last } } })}\n`;
}

const object = (kind: string, metadata: string, body = '') =>
  `---\napiVersion: v1\nkind: ${kind}\nmetadata: {${metadata}}\n${body}\n`;
const web = (container = '', spec = '') => deployment('name: web', container, spec);
const CONTAINER = 'spec.template.spec.containers[name=web]';

describe('what differs', () => {
  it.each([
    ['env: [{name: A, value: a}, {name: B}]', 'env: [{name: C}, {name: A, value: a}, {name: B}]', []],
    ['env: [{name: A}, {name: B}]', 'env: [{name: B}, {name: A}]', ['.env']],
    ['env: [{name: A, value: a}, {name: B}]', 'env: [{name: A, value: b}]', ['.env[name=A].value', '.env[name=B]']],
    ['ports: [{containerPort: 53}]', 'ports: [{containerPort: 53, protocol: TCP}], tty: true', []],
    [
      'ports: [{containerPort: 53, protocol: UDP}]',
      'ports: [{containerPort: 53}]',
      ['.ports[containerPort=53,protocol=UDP]'],
    ],
    ['args: [a, b]', 'args: [b, a]', ['.args']],
    ['args: [], tty: false, workingDir: "", imagePullPolicy: ""', 'imagePullPolicy: Always', []],
    ['args: [], tty: false', 'args: [a], tty: true', ['.args', '.tty']],
    ['securityContext: {runAsUser: 0}', 'securityContext: {}', ['.securityContext.runAsUser']],
    ['env: [{name: A, value: ""}]', 'env: [{name: A, value: by-hand}]', ['.env[name=A].value']],
    ['envFrom: [{secretRef: {name: a}}]', 'envFrom: [{secretRef: {name: a}, prefix: B}]', ['.envFrom[0].prefix']],
  ])('between {%s} and {%s}', async (desired, live, expected) => {
    const found = await differences(web(desired), web(live));
    expect(found.map(({ path }) => path)).toEqual(expected.map((path) => CONTAINER + path));
    expect(found.filter((each) => each.class !== 'drift')).toEqual([]);
  });

  it.each([
    [
      '{templates: [{name: a}]}',
      '{arguments: {}, templates: [{name: a, inputs: {}, outputs: {}}]}\nstatus: {a: 1}',
      [],
    ],
    ['{a: null}\nstatus: {b: 1}', '{}', []],
    ['{a: false, b: [{c: 1}]}', '{b: [{c: 1}, {c: 2}]}', ['spec.a', 'spec.b']],
    ['{__proto__: {a: 1}, constructor: 1}', '{__proto__: {a: 2}}', ['spec.__proto__.a', 'spec.constructor']],
    [
      '{a: 9007199254740993, b: "1", c: {d: 1}}',
      '{a: 9007199254740992, b: 1, c: text}',
      ['spec.a', 'spec.b', 'spec.c'],
    ],
  ])('between the custom %s and %s', async (desired, live, expected) => {
    expect((await paths(widget(desired), widget(live))).sort()).toEqual(expected);
  });

  it('starts with what the cluster would refuse', async () => {
    expect(await report(web('env: [{name: {toString: 1}}]'), web('env: []'))).toMatchObject({
      applications: [{ argoCd: 'sync-fails', verdict: 'needs-decision' }],
      objects: [
        { differences: [{ class: 'fails', path: `${CONTAINER}.env[name={"toString":1}].name` }, { class: 'drift' }] },
      ],
    });
  });

  it('leaves out what the server adds to the defaults of a LimitRange', async () => {
    const range = (amounts: string) => object('LimitRange', 'name: a', `spec: {limits: [{default: {${amounts}}}]}`);
    expect(await paths(range('cpu: "1"'), range('cpu: "1", memory: 1Gi'))).toEqual([]);
    expect(await paths(range('cpu: "1"'), range('cpu: "2", memory: 1Gi'))).toEqual(['spec.limits[0].default.cpu']);
  });

  it('is not put down to an unknown field when the live object is of another version', async () => {
    const scaler = (version: string, spec: string) =>
      `apiVersion: autoscaling/${version}\nkind: HorizontalPodAutoscaler\nmetadata: {name: a}\nspec: {${spec}}\n`;
    expect(await differences(scaler('v1', 'targetCPUUtilizationPercentage: 50'), scaler('v2', ''))).toMatchObject([
      { class: 'drift', reason: 'The live object lacks it.' },
    ]);
  });

  it('includes what left Git, and not what Argo CD or others added', async () => {
    const map = (labels: string) => object('ConfigMap', `name: a, ${labels}`);
    const applied = 'gone: x, app.kubernetes.io/instance: shop';
    const live = synced(map(`labels: {${applied}, added: x}`), map(`labels: {${applied}}`));
    expect(await differences(map(''), live)).toMatchObject([
      { class: 'drift', path: 'metadata.labels.gone', live: 'x' },
    ]);
    expect(await paths(map('labels: {gone: x, app.kubernetes.io/instance: release}'), live)).toEqual([]);
  });

  it('is nothing between any object and itself, and never a crash between two', async () => {
    const keys = fc.constantFrom(
      'spec',
      'template',
      'containers',
      'env',
      'name',
      'value',
      'ports',
      'labels',
      '__proto__',
    );
    const { tree } = fc.letrec((tie) => ({
      tree: fc.oneof(
        { maxDepth: 7, depthSize: 'large' },
        fc.constantFrom(null, '', 'a', 0, 1, false),
        fc.array(tie('tree'), { maxLength: 2 }),
        fc.dictionary(keys, tie('tree'), { maxKeys: 3 }),
      ),
    }));
    const pod = (spec: unknown) => toJson({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a' }, spec });
    const property = fc.asyncProperty(tree, tree, tree, async (one, other, applied) => {
      const found = await differences(pod(one), pod(one), { config: 'disable: [all]' });
      expect(found.filter((each) => each.class !== 'fails')).toEqual([]);
      await report(pod(one), synced(pod(other), pod(applied), { managedFields: [{ fieldsV1: applied }] }));
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('the class of a difference', () => {
  it('is noise where a rule removes it, with the field that causes it', async () => {
    const desired = web('env: [{name: A, value: ""}], securityContext: {redOnlyRootFilesystem: null}');
    const { clean, objects } = await report(desired, synced(web('env: [{name: A}], securityContext: {}'), desired));
    expect(clean).toBe(true);
    expect(objects[0].notes).toEqual([expect.stringMatching(/redOnlyRootFilesystem.*readOnlyRootFilesystem/)]);
    expect(objects[0].differences).toMatchObject([
      { class: 'noise', rule: 'empty-env', path: `${CONTAINER}.env[name=A].value`, desired: '' },
    ]);
  });

  it('stays drift beside noise in an item that is not live', async () => {
    const desired = web('env: [{name: A, value: ""}, {name: B, value: b}]');
    expect(await differences(desired, web('env: [{name: B, value: c}]'))).toMatchObject([
      { class: 'drift', path: `${CONTAINER}.env[name=B].value` },
      { class: 'drift', path: `${CONTAINER}.env[name=A]` },
    ]);
  });

  it('is noise, with a warning, where the first sync would clear what a rule drops', async () => {
    const service = (ip: string) => object('Service', 'name: a', `spec: {clusterIP: "${ip}"}`);
    expect(await differences(service(''), synced(service('10.0.0.1'), service('')))).toMatchObject([
      {
        class: 'noise',
        rule: 'assigned-fields',
        remedies: [{ text: expect.stringContaining('unflap adopt') }, {}],
      },
    ]);
  });

  const owning = (manager: string) => {
    const container = { 'k:{"name":"web"}': { 'f:image': {} } };
    return {
      managedFields: [
        { manager, fieldsV1: { 'f:spec': { 'f:template': { 'f:spec': { 'f:containers': container } } } } },
      ],
    };
  };
  const updated = web().replace('web:1', 'web:2');

  it('is managed where a controller wrote it, with the entry to paste', async () => {
    const [found] = await differences(web(), synced(updated, web(), owning('keel')));
    expect(found).toMatchObject({ class: 'managed', manager: 'keel' });
    expect(found.remedies[0].text).toContain('- .spec.template.spec.containers[]? | select(.name == "web").image\n');
  });

  it('is drift where a person has filled a null that a rule drops', async () => {
    const desired = web().replace('"web:1"', 'null');
    expect(await differences(desired, synced(updated, desired, owning('kubectl-set')))).toMatchObject([
      { class: 'drift' },
    ]);
  });

  it('warns that a sync scales a workload down once replicas has left Git', async () => {
    const reason = expect.stringContaining('one pod');
    expect(await differences(web(), synced(web('', 'replicas: 5')))).toMatchObject([
      { reason, remedies: [{ text: '' }] },
    ]);
  });

  it('is drift where a person wrote it, or Git has moved on', async () => {
    expect(await differences(web(), synced(updated, web(), owning('kubectl-edit')))).toMatchObject([
      { class: 'drift' },
    ]);
    expect(await differences(web(), synced(updated, updated, owning('deployer')))).toMatchObject([{ class: 'drift' }]);
  });

  it.each([
    [widget('{a: [{wait: 1h}]}'), widget('{a: [{wait: 1h0m0s}]}'), 'action: duration'],
    [widget('{"a.b": 1024Mi}'), widget('{"a.b": 1Gi}'), 'action: quantity'],
    [widget('{a: [c, b]}'), widget('{a: [b, c]}'), 'action: sort'],
    [widget('{a: false}'), widget('{}'), 'action: drop-empty'],
    [web('', 'replica: 2'), web(), '- unknown-fields'],
  ])('comes with a configuration that settles %j', async (desired, live, expected) => {
    const [{ remedies }] = await differences(desired, live);
    const config = remedies.at(-1)?.text;
    expect(config).toContain(expected);
    expect(await differences(desired, live, { config })).toMatchObject([{ class: 'noise' }]);
  });
});

describe('a Secret', () => {
  const secret = (body: string) => object('Secret', 'name: a', body);

  it('is compared as the server stores it', async () => {
    const desired = secret(`stringData: {a: pässword}\ndata: {a: b2xk, b: "bG9u\\nZw==\\n"}`);
    expect(await paths(desired, synced(secret('data: {a: cMOkc3N3b3Jk, b: bG9uZw==}\ntype: Opaque'), desired))).toEqual(
      [],
    );
  });

  it('never shows a value', async () => {
    const live = synced(
      secret('data: {a: aHVudGVyMg==, b: aHVudGVyMw==}'),
      secret('stringData: {a: hunter2, b: hunter3}'),
    );
    const cwd = folderWith({
      'git.yaml': secret('stringData: {a: hunter4}\nstrngData: {c: hunter5}'),
      'live.yaml': live,
    });
    for (const format of ['text', 'json']) {
      const { status, stdout } = await unflap(['diff', 'git.yaml', '--live', 'live.yaml', '-o', format], { cwd });
      expect([status, stdout.match(/data\.[ab]/g)]).toEqual([1, ['data.a', 'data.b']]);
      expect(stdout).not.toMatch(/hunter|aHVudGVy/);
    }
  });
});

describe('objects', () => {
  const map = (metadata: string, value = 'x') => object('ConfigMap', metadata, `data: {key: ${value}}`);

  it('without a namespace are looked for in the destination', async () => {
    const live = map('name: a, namespace: one') + map('name: a, namespace: two', 'z');
    expect(await statuses(map('name: a'), live, { namespace: 'one' })).toEqual(['synced']);
    expect(await statuses(map('name: a'), live, { namespace: 'three' })).toEqual(['missing']);
    expect(await statuses(map('name: a, namespace: two'), live, { namespace: 'one' })).toEqual(['out-of-sync']);
    expect(await statuses(map('name: a'), map('name: a, namespace: one'))).toEqual(['synced']);
    await expect(report(map('name: a'), live)).rejects.toThrow('name the destination with --namespace');
  });

  it('are skipped where Argo CD does not compare them', async () => {
    const hooks = ['helm.sh/hook: test', 'argocd.argoproj.io/hook: PreSync', 'helm.sh/hook: crd-install'];
    const desired = [...hooks.map((hook) => map(`name: h, annotations: {${hook}}`)), map('generateName: g-')];
    const twice = map('name: a', 'old') + map('name: a');
    expect((await statuses(desired.join('') + twice, map('name: a'))).join(' ')).toBe(
      'skipped skipped missing skipped skipped synced',
    );
  });

  it('that left Git are extra, if the same Application tracks them', async () => {
    const tracked = (name: string, id = `shop:/ConfigMap:web/${name}`, more = '') =>
      map(`name: ${name}, namespace: web, annotations: {argocd.argoproj.io/tracking-id: "${id}", ${more}}`);
    const live = [
      tracked('a'),
      tracked('gone'),
      tracked('foreign', 'blog:/ConfigMap:web/foreign'),
      tracked('copied', 'shop:/ConfigMap:web/a'),
      tracked('kept', undefined, 'argocd.argoproj.io/compare-options: IgnoreExtraneous'),
      map('name: untracked'),
    ];
    expect(await report(map('name: a'), live.join(''))).toMatchObject({
      clean: false,
      objects: [{ status: 'synced' }, { status: 'extra', object: { name: 'gone' } }],
    });
  });
});

describe('the command', () => {
  const file = (level: string) =>
    object('ConfigMap', 'name: a', `data: {ini: "${'same = 1\\n'.repeat(20)}level = ${level}"}`);
  const cwd = folderWith({ 'git.yaml': file('info') });

  it('shows the lines that differ in a long value', async () => {
    const { status, stdout } = await unflap(['diff', 'git.yaml', '--live', '-'], { cwd, input: file('debug') });
    expect(status).toBe(1);
    expect(stdout).toContain('  drift  data.ini\n    Git   level = info\n    live  level = debug\n');
  });

  it('exits with 0 when nothing differs', async () => {
    const result = await unflap(['diff', 'git.yaml', '--live', 'git.yaml'], { cwd });
    expect(result).toMatchObject({
      status: 0,
      stdout: '1 object: 1 synced.\nWith client-side apply, Argo CD shows Synced. It stays Synced without unflap.\n',
    });
  });

  it.each([
    [['git.yaml'], 'there is no kubeconfig'],
    [['git.yaml', '--live', 'none.yaml'], 'none.yaml: no such file'],
    [['-', '--live', '-'], 'not both'],
  ])('refuses %j', async (args, message) => {
    const result = await unflap(['diff', ...args], { cwd, env: { KUBECONFIG: `${cwd}/none` } });
    expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
  });
});

describe('the configuration that it advises', () => {
  const scaled = (fields: string) =>
    `---\napiVersion: keda.sh/v1alpha1\nkind: ScaledObject\nmetadata: {name: a}\nspec: {triggers: [{type: cpu, ${fields}}]}\n---\n`;
  const desired = scaled('useCachedMetrics: false') + widget('{a: 1h, b: 2h}');
  const live = scaled('') + widget('{a: 1h0m0s, b: 2h0m0s}');

  async function advised(source: Fields) {
    const declared = { application: { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' }, source };
    const evaluation = { normalized: await normalizeWith('', desired), name: 'shop', spec: {}, declared };
    return diff([evaluation], readManifests(live)).applications[0].remedies;
  }

  it('is one snippet that names a ready-made set where one fits, and settles everything', async () => {
    const [{ text, config }, other] = await advised({ path: 'apps/shop', plugin: { name: 'unflap' } });
    expect(other).toBeUndefined();
    expect(text).toMatch(/^# In apps\/shop\/.unflap.yaml\n/);
    expect(config).toMatchObject({ enable: ['keda-empty-values'], rules: [{ path: ['spec.a', 'spec.b'] }] });
    expect((await report(desired, live, { config: text })).applications).toMatchObject([{ verdict: 'unflap-fixes' }]);
  });

  it('is a plugin parameter for a chart from a Helm repository', async () => {
    const [{ text }] = await advised({ repoURL: 'https://charts.example.com', chart: 'shop' });
    const [{ name, string }] = parse(text);
    expect(name).toBe('config');
    expect((await report(desired, live, { config: string })).clean).toBe(true);
  });
});

it('gives a remedy for each of very many changed keys, and for a missing object', async () => {
  const map = (name: string, value: string) => {
    const data = Object.fromEntries(Array.from({ length: 50_000 }, (_, index) => [`k${index}`, value]));
    return `${toJson({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data })}\n`;
  };
  const { objects } = await report(map('a', 'x') + toJson(objectsIn(web())[0]), map('a', 'y'));
  expect(objects[0].differences.filter((each) => each.class === 'drift' && each.remedies[0])).toHaveLength(50_000);
  expect(objects[1]).toMatchObject({
    status: 'missing',
    verdict: 'drift',
    remedies: [{ title: 'Sync to create it.' }],
  });
});

describe('an edit in Git that is not synced yet', () => {
  const applying = (fieldsV1: object) => ({
    managedFields: [{ manager: 'argocd-controller', operation: 'Apply', fieldsV1 }],
  });
  const serverSide = (live: string, fields: object) => {
    const [object] = objectsIn(live);
    return toJson({
      ...object,
      metadata: { ...(object.metadata as Fields), ...applying({ 'f:spec': fields }) } as Fields,
    });
  };
  const emptyResources = {
    'f:template': { 'f:spec': { 'f:containers': { 'k:{"name":"web"}': { 'f:resources': {} } } } },
  };

  it.each([
    ['a new false', widget('{a: false}'), synced(widget('{}'))],
    ['a new order', widget('{a: [c, b]}'), serverSide(widget('{a: [b, c]}'), { 'f:a': {} })],
    ['a field that left a list', widget('{a: [{b: 1}]}'), serverSide(widget('{a: [{b: 1, c: 2}]}'), { 'f:a': {} })],
    [
      'a field in a map that was empty',
      web('resources: {limits: {cpu: "1"}}'),
      serverSide(web('resources: {}'), emptyResources),
    ],
  ])('is drift, and no rule is advised to undo it: %s', async (_, desired, live) => {
    expect((await report(desired, live)).applications).toMatchObject([{ verdict: 'drift', remedies: [] }]);
  });
});
