import { X509Certificate } from 'node:crypto';
import { expect, test } from 'vitest';
import { describeWith } from '../support/needs.ts';
import { outputOf } from '../support/run.ts';
import {
  application,
  checksumIn,
  daysLater,
  deployment,
  failureOf,
  holder,
  NATIVE,
  OWNER,
  SHOP,
  secretIn,
  suggested,
} from './support.ts';

const WEBHOOK = `---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: hook }
webhooks: [{ name: hook, clientConfig: { caBundle: {{ b64enc $ca.Cert }} } }]`;

/** An authority, a leaf under it and a password. The authority's key lands nowhere. */
const chart = (authorityDays: number, leafDays: number, more = '') => ({
  'templates/secret.yaml': `{{ $ca := genCAWithKey "ca" ${authorityDays} (genPrivateKey "ecdsa") }}
{{- $leaf := genSignedCertWithKey "web" nil (list (.Values.host | default "web")) ${leafDays} $ca (genPrivateKey "ecdsa") }}
${holder('Secret', 'db', 'data:\n  ca: {{ b64enc $ca.Cert }}\n  crt: {{ b64enc $leaf.Cert }}\n  key: {{ b64enc $leaf.Key }}\n  password: {{ randAlpha 20 | b64enc }}')}${more}`,
  'templates/deployment.yaml': deployment,
});

const changedKeys = (before: string, after: string) =>
  ['ca', 'crt', 'password'].filter((key) => secretIn(before, key) !== secretIn(after, key));

function expectChain(output: string) {
  const [authority, leaf] = ['ca', 'crt'].map((key) => new X509Certificate(secretIn(output, key)));
  expect(leaf.verify(authority.publicKey)).toBe(true);
}

describeWith(['helm3'], 'generated certificates', () => {
  test('a new host name renews the leaf and not its authority, and a rollback gets the old leaf', async () => {
    const app = application('helm3', chart(3650, 90));
    const [first, edited] = [await app.generate(), await app.generate({ set: { host: 'shop.example' } })];
    expect(changedKeys(first, edited)).toEqual(['crt']);
    expect(new X509Certificate(secretIn(edited, 'crt')).subjectAltName).toBe('DNS:shop.example');
    expectChain(edited);
    expect(await app.generate()).toBe(first);
  });

  test('a leaf is renewed by itself in the last third of its life, and its pods restart', async () => {
    const app = application('helm3', chart(3650, 90));
    const first = await app.generate();
    expect(await app.generate({ env: daysLater(59) })).toBe(first);
    const renewed = await app.generate({ env: daysLater(61) });
    expect(changedKeys(first, renewed)).toEqual(['crt']);
    expectChain(renewed);
    expect(checksumIn(renewed)).not.toBe(checksumIn(first));
    expect(await app.generate()).toBe(renewed);
  });

  test('so is an authority that only the API server trusts', async () => {
    const app = application('helm3', chart(90, 3650, WEBHOOK));
    const [first, renewed] = [await app.generate(), await app.generate({ env: daysLater(61) })];
    expect(changedKeys(first, renewed)).toEqual(['ca', 'crt']);
    expectChain(renewed);
    expect(renewed).toContain(`"caBundle":"${btoa(secretIn(renewed, 'ca'))}"`);
  });

  test('any other warns early and fails late, and is renewed without the password', async () => {
    const app = application('helm3', chart(365, 3650));
    const first = await app.generate();
    expect(await app.generate({ env: daysLater(334) })).toBe(first);
    expect((await app.state(['list'], { env: daysLater(304) })).status).toBe(0);
    expect((await app.state(['list'], { env: daysLater(306) })).status).toBe(1);

    const message = await failureOf(app.attempt({ env: daysLater(336) }));
    expect(message).toContain('Secret db data.ca: this certificate expires on');
    await outputOf(app.state(suggested(message, 'forget --certificates')));
    const renewed = await app.generate();
    expect(changedKeys(first, renewed)).toEqual(['ca', 'crt']);
    expect(checksumIn(renewed)).not.toBe(checksumIn(first));
  });

  test('an authority that was imported without its key is replaced only where nothing else trusts it', async () => {
    for (const more of ['', WEBHOOK]) {
      const app = application('helm3', chart(3650, 90, more));
      const native = await app.generate(NATIVE);
      await outputOf(app.state(['import', ...SHOP, ...OWNER], { input: native }));
      expect(await app.generate()).toBe(native);
      const edit = { set: { host: 'shop.example' } };
      if (more) expectChain(await app.generate(edit));
      else
        expect(await failureOf(app.attempt(edit))).toContain(
          'Secret db data.ca: this authority was imported without its key',
        );
    }
  });
});
