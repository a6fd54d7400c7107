import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { describeWith } from '../support/needs.ts';
import { outputOf } from '../support/run.ts';
import { application, failureOf, holder, objectIn, secretIn, suggested } from './support.ts';

/** The same Secret, and whatever a branch adds after it. */
const chartWith = (more = '') => ({
  'templates/secret.yaml': `{{ $p := randAlphaNum 20 }}{{ $ca := genCAWithKey "ca" 365 (genPrivateKey "ecdsa") }}
${holder('Secret', 'db', 'data:\n  password: {{ b64enc $p }}\n  crt: {{ b64enc $ca.Cert }}\n  mine: {{ b64enc .Values.mine }}')}---\n${more}`,
  'values.yaml': 'mine: set-by-the-user',
});
const printing = (expression: string) => holder('ConfigMap', 'leak', `data:\n  text: {{ ${expression} | quote }}`);

describeWith(['helm3'], 'a branch cannot read a kept value', () => {
  const app = application('helm3', chartWith());
  let password = '';
  beforeAll(async () => {
    password = secretIn(await app.generate());
  });

  test.each([
    ['as it is', printing('$p')],
    ['backwards', printing('splitList "" $p | reverse | join ""')],
    ['one character', printing('trunc 1 $p')],
    ['encrypted with its own key', printing('encryptAES "known" $p')],
    ['as the name of a certificate', printing('(genCAWithKey $p 1 (genPrivateKey "ecdsa")).Cert')],
    ['a private key', printing('$ca.Key')],
    ['a key that the authority has signed', printing('(genSignedCert "evil" nil nil 1 $ca).Key')],
    ['in an annotation', holder('ConfigMap', 'leak', '  annotations: { note: "{{ $p }}" }')],
    ["as a Secret's key", holder('Secret', 'leak', 'stringData: { "{{ $p }}": x }')],
    [
      'in a kind that is only called Secret',
      'apiVersion: x.example/v1\nkind: Secret\nmetadata: { name: leak }\ndata: { a: "{{ $p }}" }',
    ],
  ])('%s', async (_, template) => {
    const message = await failureOf(app.attempt({ files: chartWith(template) }));
    expect(message).toMatch(/ leak .*: this would show a value that has only been in Secrets/);
    expect(message).not.toContain(password);
  });

  test.each([
    ['fail', '{{ fail $p }}'],
    ['broken YAML', 'a: *{{ $p }}'],
  ])('in an error, by %s', async (_, template) => {
    expect(await failureOf(app.attempt({ files: chartWith(template) }))).not.toContain(password);
  });

  test('in an error that only the real value causes', async () => {
    const template = `{{ if eq (sha256sum $p) "${createHash('sha256').update(password).digest('hex')}" }}{{ fail $p }}{{ end }}`;
    const message = await failureOf(app.attempt({ files: chartWith(template) }));
    expect(message).toContain('Its error is not shown');
    expect(message).not.toContain(password);
  });

  test('through checksums, which are those of a stand-in', async () => {
    const each = '{{ range $i, $c := splitList "" $p }}\n    checksum/{{ $i }}: {{ sha256sum $c }}{{ end }}';
    const output = await app.generate({ files: chartWith(holder('ConfigMap', 'leak', `  annotations:${each}`)) });
    const served = Object.values(objectIn(output, 'leak').metadata.annotations);
    const real = [...password].map((character) => createHash('sha256').update(character).digest('hex'));
    expect(served).toHaveLength(20);
    expect(served.filter((checksum, index) => checksum === real[index]).length).toBeLessThan(6);
  });

  test('a certificate is public, and an administrator can allow the rest', async () => {
    const own = application('helm3', chartWith());
    const first = await own.generate();
    expect(objectIn(await own.generate({ files: chartWith(printing('$ca.Cert')) }), 'leak').data.text).toBe(
      secretIn(first, 'crt'),
    );
    const files = chartWith(printing('$p'));
    await outputOf(own.state(suggested(await failureOf(own.attempt({ files })), 'allow --show')));
    expect(objectIn(await own.generate({ files }), 'leak').data.text).toBe(secretIn(first));
  });

  test('the store holds results, and no password that the user set', () => {
    const folder = join(app.stateDir, 'records');
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
    const [stored, ...others] = files.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path));
    const text = gunzipSync(stored.subarray(stored.indexOf('\n') + 1)).toString();
    expect([text.includes(password), others]).toEqual([true, []]);
    expect(text).not.toMatch(new RegExp(`set-by-the-user|${btoa('set-by-the-user')}`));
  });
});
