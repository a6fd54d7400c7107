import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chartWith } from '../e2e/sources.ts';
import { describeWith } from '../support/needs.ts';
import { folderWith, projectRoot } from '../support/run.ts';
import { givenSidecar } from './support.ts';

const chart = chartWith(`{{- $ca := genCA "shop" 365 }}
apiVersion: v1
kind: Secret
metadata: { name: login, uid: exported }
stringData:
  password: {{ randAlphaNum 24 | quote }}
  ca.crt: {{ $ca.Cert | quote }}`);

describeWith(['helm3'], 'what the sidecar reports', () => {
  test('a render is logged and counted with its rules, new fields and certificates, and without a value', async () => {
    const { render, renders, metrics, log } = await givenSidecar();
    const [{ stringData }] = await render(chart);
    await render(chart);

    const line = { application: 'shop', revision: 'a'.repeat(40), result: 'success', rules: { 'server-metadata': 1 } };
    const [first, second] = await renders(2);
    expect(first).toMatchObject({ ...line, durationMs: expect.any(Number) });
    expect(first.generated).toContainEqual(expect.stringMatching(/login.*password/));
    expect(second).toMatchObject({ ...line, cache: 'memory', generated: [] });

    const samples = await metrics();
    expect(samples).toMatchObject({
      'unflap_rule_changes_total{rule="server-metadata"}': 2,
      'unflap_render_duration_seconds_count{result="success"}': 2,
      unflap_values_generated_total: 2,
      unflap_values_renewed_total: 0,
    });
    expect(Object.entries(samples).filter(([name]) => name.startsWith('unflap_certificate_expiry'))).toEqual([
      [
        expect.stringMatching(/application="shop",field=".*ca\.crt/),
        Date.parse(new X509Certificate(stringData['ca.crt']).validTo) / 1000,
      ],
    ]);
    expect(JSON.stringify([log(), samples])).not.toContain(stringData.password);
  });

  test('an error that can quote the source is told to Argo CD alone', async () => {
    const { render, renders } = await givenSidecar();
    await expect(render(chartWith('{{ fail "hunter2" }}'))).rejects.toThrow('hunter2');
    const [line] = await renders(1);
    expect(line).toMatchObject({ level: 'error', result: 'error', code: 'renderer' });
    expect(JSON.stringify(line)).not.toContain('hunter2');
  });

  test('a store that fails is counted', async () => {
    const { render, metrics } = await givenSidecar({ UNFLAP_STATE_DIR: join(folderWith({ file: '' }), 'file') });
    await expect(render(chart)).rejects.toThrow('not a directory');
    expect(await metrics()).toMatchObject({ unflap_store_errors_total: 1, 'unflap_renders_total{result="error"}': 1 });
  });
});

test('the manual lists the metrics that are served, and the alerts use no other', async () => {
  const { url } = await givenSidecar();
  const served = (await (await fetch(`${url}/metrics`)).text()).match(/(?<=^# TYPE )\S+/gm) ?? [];
  const namesIn = (file: string) => readFileSync(join(projectRoot, file), 'utf8').match(/\bunflap_\w+/g) ?? [];
  expect(new Set(namesIn('docs/sidecar.md'))).toEqual(new Set(served));
  expect(served).toEqual(expect.arrayContaining(namesIn('deploy/monitoring/alerts.yaml')));
});
