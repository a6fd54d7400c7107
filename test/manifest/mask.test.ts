import { expect, test } from 'vitest';
import { explain } from '../../src/explain/explain.ts';
import { check } from '../../src/findings/check.ts';
import { maskAt, maskObject } from '../../src/manifest/mask.ts';
import { toJson } from '../../src/manifest/write.ts';
import { LAST_APPLIED } from '../../src/rules/last-applied.ts';
import { annotated, application, configMap, type Loose, object, secret, widget } from '../findings/objects.ts';
import { objectsIn } from '../support/cases.ts';

const MASK = '********';
const VALUE = '73196428';
const plain = secret({ stringData: { password: VALUE } });
const lastApplied = annotated({ [LAST_APPLIED]: JSON.stringify(plain) });

test.each<[string, Loose]>([
  ['data', secret({ data: { password: VALUE } })],
  ['data that is not base64', secret({ data: { password: `${VALUE}!` } })],
  ['a number in stringData', secret({ stringData: { password: Number(VALUE) } })],
  ['an unquoted value in braces', secret({ stringData: { password: { [VALUE]: null } } })],
  ['a list for data', secret({ data: [{ password: VALUE }] })],
  ['text for stringData', secret({ stringData: `password=${VALUE}` })],
  ['a misspelled field', secret({ stringdata: { password: VALUE }, dat: VALUE })],
  ['a key that is not indented', secret({ stringData: null, password: VALUE })],
  ['stringData under metadata', secret({ metadata: { stringData: { password: VALUE } } })],
  ['stringData under labels', secret({ metadata: { labels: { stringData: { password: VALUE } } } })],
  ['a status', secret({ status: { password: VALUE } })],
  ['a misspelled kind', { ...plain, kind: 'secret' }],
  ['a mistyped kind', { ...secret({ data: { password: VALUE } }), kind: 'Secert' }],
  ['stringData under the wrong kind', { ...plain, kind: 'ConfigMap' }],
  ['a mistyped kind inside another object', widget({ resources: [{ ...plain, kind: 'Secrets' }] })],
  ...['Service', 'ConfigMap'].map((kind): [string, Loose] => [
    `a Secret that runs into a ${kind}`,
    objectsIn(`apiVersion: v1\nkind: Secret\ndata: {a: ${VALUE}, b: null}\napiVersion: v1\nkind: ${kind}\n`)[0],
  ]),
  ['last-applied', secret(lastApplied)],
  ['a last-applied that is cut short', secret(annotated({ [LAST_APPLIED]: `{"data":{"a":"${VALUE}`, other: 'b' }))],
  ['kapp’s copy', secret(annotated({ 'kapp.k14s.io/original': `{"data":{"a":"${VALUE}"}}` }))],
  ['a Secret inside another object', widget({ resources: [plain] })],
  ['such an object’s last-applied', widget({}, lastApplied.metadata)],
  ['a Secret inside a status', configMap({ status: { copy: plain } })],
  ['a Secret as YAML text', configMap({ data: { a: `kind: "Secret"\nstringData:\n  password: ${VALUE}\n` } })],
  ['a Secret as JSON inside JSON', configMap({ data: { a: JSON.stringify({ text: JSON.stringify(plain) }) } })],
])('no report shows %s', (_, item) => {
  const applications = [application([item], { enable: ['unknown-fields'] }), application([item])];
  expect(toJson(item)).toContain(VALUE);
  expect(toJson([maskObject(item as never), explain(applications), check(applications)])).not.toContain(VALUE);
});

test('a Secret keeps its keys, its blanks and its metadata', () => {
  const metadata = { labels: { app: 'web' }, annotations: { owner: 'shop' } };
  const masked = maskObject(secret({ metadata, type: 'Opaque', data: { a: 'YQ==', b: '', c: null } }) as never);
  expect(masked).toEqual(secret({ metadata, type: 'Opaque', data: { a: MASK, b: '', c: null } }));
});

test('a reference to a Secret, and a key named __proto__, stay as they are', () => {
  const spec = JSON.parse('{"ref": {"apiVersion": "v1", "kind": "Secret", "name": "tls"}, "__proto__": "a"}');
  const item = object('example.com/v1', 'Widget', 'a', { spec });
  expect(toJson(maskObject(item as never))).toBe(toJson(item));
});

test('a value is masked at a path that the object does not have yet', () => {
  expect(maskAt(secret({}) as never, ['data', 'added'], VALUE)).toBe(MASK);
  expect(maskAt(configMap() as never, ['data', 'added'], VALUE)).toBe(VALUE);
});
