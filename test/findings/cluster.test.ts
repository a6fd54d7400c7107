import { afterAll, beforeAll, expect, test } from 'vitest';
import type { FindingName } from '../../src/config/finding-names.ts';
import { toJson } from '../../src/manifest/write.ts';
import { type Cluster, clusterTools, startCluster } from '../support/cluster.ts';
import { describeWith } from '../support/needs.ts';
import { outputOf } from '../support/run.ts';
import { configMap, deployment, findings, type Loose, secret, service } from './objects.ts';

const container = (fields: Loose) => deployment({ container: fields });
const limit = (memory: unknown) => container({ resources: { limits: { memory } } });
const variable = { name: 'A', value: 'a' };

describeWith(clusterTools('1.34'), 'what a finding says of the sync is what a real API server does', () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster('1.34');
  }, 180_000);
  afterAll(() => cluster?.stop());

  /** As Argo CD applies: unknown fields are no error on the client. */
  async function refusingModes(item: Loose) {
    const modes = [];
    for (const [mode, flag] of Object.entries({ client: '--validate=warn', server: '--server-side' })) {
      const { status } = await cluster.kubectl(['apply', '--dry-run=server', flag, '-f', '-'], toJson(item));
      if (status !== 0) modes.push(mode);
    }
    return modes.join(' and ') || 'neither';
  }

  test.each<[FindingName, string, string, Loose]>([
    ['unknown-field', 'a misspelling', 'server', container({ imagePullPolcy: 'Always' })],
    ['unsupported-field', 'a field of 1.35', 'server', deployment({ pod: { workloadRef: { name: 'a' } } })],
    ['wrong-type', 'a number for a string', 'client and server', container({ env: [{ name: 'A', value: 1 }] })],
    ['wrong-type', 'a number in a label', 'client and server', configMap({ metadata: { labels: { a: 1 } } })],
    ['wrong-type', 'a string for an integer', 'client and server', deployment({ spec: { replicas: '1' } })],
    ['wrong-type', 'MB', 'client and server', limit('512MB')],
    ['wrong-type', 'an empty quantity', 'client and server', limit('')],
    ['wrong-type', 'base64 without padding', 'client and server', secret({ data: { a: 'YQ' } })],
    ['wrong-type', 'base64 with line breaks', 'neither', secret({ data: { a: 'YWJj\nZA==\n' } })],
    ['wrong-type', 'a quantity past 64 bits', 'neither', limit('100E')],
    ['duplicate-env-name', 'one name twice', 'server', container({ env: [variable, variable] })],
    ['duplicate-port', 'a container’s', 'server', container({ ports: [{ containerPort: 1 }, { containerPort: 1 }] })],
    ['duplicate-port', 'a Service’s', 'client and server', service({ name: 'a', port: 1 }, { name: 'b', port: 1 })],
    [
      'duplicate-port',
      'one name twice',
      'client and server',
      container({ ports: [1, 2].map((containerPort) => ({ name: 'a', containerPort })) }),
    ],
    [
      'duplicate-port',
      'TCP and UDP',
      'neither',
      service({ name: 'a', port: 1 }, { name: 'b', port: 1, protocol: 'UDP' }),
    ],
    [
      'duplicate-port',
      'two without a name',
      'neither',
      container({ ports: [1, 2].map((containerPort) => ({ name: '', containerPort })) }),
    ],
    [
      'duplicate-item',
      'a pull secret',
      'server',
      deployment({ pod: { imagePullSecrets: [{ name: 'a' }, { name: 'a' }] } }),
    ],
    ['too-large', 'past the limit', 'client', configMap({ data: { a: 'x'.repeat(262_100) } })],
    ['too-large', 'under it', 'neither', configMap({ data: { a: 'x'.repeat(261_000) } })],
  ])('%s: %s is refused by %s', async (name, _, refusedBy, item) => {
    expect(await refusingModes(item)).toBe(refusedBy);
    expect(findings(name, [item], { kubeVersion: '1.34' })).toHaveLength(refusedBy === 'neither' ? 0 : 1);
  });

  test.each([
    ['apply', undefined],
    ['replace', [variable]],
  ])('of a variable that is live twice, %s with one leaves %j', async (verb, left) => {
    const send = (command: string, env: Loose[]) => {
      const item = deployment({ metadata: { name: verb }, container: { env } });
      return outputOf(cluster.kubectl([command, '-o', 'json', '-f', '-'], toJson(item)));
    };
    await send('apply', [{ ...variable, value: 'first' }, variable]);
    expect(JSON.parse(await send(verb, [variable])).spec.template.spec.containers[0].env).toEqual(left);
  });
});
