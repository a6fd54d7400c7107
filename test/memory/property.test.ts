import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeWith } from '../support/needs.ts';
import { jsonLines } from '../support/run.ts';
import { application, NATIVE } from './support.ts';

/** What each line of a file can be made of. Each generated value is in angle brackets, after a label of its own. */
const LINES = {
  plain: '{{ .Values.word }}',
  file: '{{ .Files.Get .Values.file }}',
  glob: '{{ range $_, $bytes := .Files.Glob "files/*" }}{{ toString $bytes }};{{ end }}',
  tpl: '{{ tpl .Values.template . }}',
  password: '<{{ randAlphaNum (int .Values.length) }}> {{ .Values.word }}',
  hashed: '<{{ uuidv4 | sha1sum }}>',
  time: '<{{ now | date "2006-01-02T15:04:05.000" }}>',
  loop: '{{ range .Values.users }}\n    {{ . }}-LABEL: <{{ randAlpha 12 }}>{{ end }}',
  order: '[{{ keys .Values.map | join " " }}]',
};

const word = fc.constantFrom('allow a, deny b', 'allow b, deny a', '2024-01-01', '2031-12-31', '10Gi', '20Gi');
const users = fc.shuffledSubarray(['ann', 'bob', 'cat', 'dan']);
const inputs = fc.record({
  word,
  one: word,
  two: word,
  text: word,
  users,
  file: fc.constantFrom('one', 'two'),
  length: fc.constantFrom(10, 16),
  keys: users,
});
const lines = fc.shuffledSubarray(Object.keys(LINES) as (keyof typeof LINES)[], { minLength: 4 });

function chartOf(own: (keyof typeof LINES)[], sub: typeof own, { one, two, text, keys, file, ...values }: Inputs) {
  const secret = (name: string, names: typeof own) =>
    `apiVersion: v1\nkind: Secret\nmetadata: { name: ${name} }\nstringData:\n  conf: |\n` +
    names.map((label) => `    ${label}: ${LINES[label].replace('LABEL', name)}\n`).join('');
  const shared = {
    'values.yaml': JSON.stringify({
      ...values,
      file: `files/${file}`,
      template: `<{{ randAlpha 15 }}> ${text}`,
      map: Object.fromEntries(keys.map((key) => [key, 1])),
    }),
    'files/one': one,
    'files/two': two,
  };
  const subchart = {
    ...shared,
    'Chart.yaml': 'apiVersion: v2\nname: sub\nversion: 1.0.0',
    'templates/secret.yaml': secret('sub', sub),
  };
  return {
    ...shared,
    'templates/secret.yaml': secret('own', own),
    ...Object.fromEntries(Object.entries(subchart).map(([name, content]) => [`charts/sub/${name}`, content])),
  };
}
type Inputs = typeof inputs extends fc.Arbitrary<infer T> ? T : never;

const withoutChance = (output: string) =>
  output.replace(/<[^>]*>/g, '<>').replace(/\[([a-z ]*)\]/g, (_, keys) => keys.split(' ').sort().join());

const valuesIn = (output: string) =>
  jsonLines(output).flatMap(({ metadata, stringData }) =>
    [...stringData.conf.matchAll(/([\w-]+): <(.*?)>/g)].map(([, label, value]) => [`${metadata.name} ${label}`, value]),
  );

describeWith(['helm3'], 'any chart, after any edits', () => {
  test('renders as Helm does outside its generated values, and keeps each of those', async () => {
    const property = fc.asyncProperty(
      lines,
      lines,
      fc.array(inputs, { minLength: 3, maxLength: 3 }),
      async (own, sub, edits) => {
        const app = application('helm3', {});
        const kept = new Map<string, string>();
        for (const [index, edit] of edits.entries()) {
          const files = chartOf(index === 1 ? own.toReversed() : own, sub, edit);
          const [output, native] = await Promise.all([app.generate({ files }), app.generate({ files, ...NATIVE })]);
          expect(withoutChance(output)).toBe(withoutChance(native));
          for (const [place, value] of valuesIn(output)) {
            expect(value, place).toBe(kept.get(place) ?? value);
            kept.set(place, value);
          }
        }
        const random = [...kept].filter(([place]) => !place.endsWith(' time'));
        expect(new Set(random.map(([, value]) => value)).size).toBe(random.length);
      },
    );
    await fc.assert(property, {
      seed: Number(process.env.SEED ?? 11),
      numRuns: Number(process.env.RUNS ?? 3),
      endOnFailure: true,
    });
  });
});
