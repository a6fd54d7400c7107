import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isEqual, type Value } from '../../src/manifest/value.ts';
import { toJson, toYaml } from '../../src/manifest/write.ts';
import { anyValue } from '../support/arbitrary.ts';
import { objectsIn } from '../support/cases.ts';
import { describeWith, toolPath } from '../support/needs.ts';
import { folderWith, run } from '../support/run.ts';

const REFUSED = 'refused';
const generate = <T>(arbitrary: fc.Arbitrary<T>, numRuns: number) => fc.sample(arbitrary, { seed: 11, numRuns });
const document = (index: number, spec: string) =>
  `apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: "${index}"}\n${spec}`;

/** kubectl shares its YAML reader with Argo CD. One file each, so that a refusal spoils no other. */
async function readByGo(specs: string[]) {
  const folder = folderWith(Object.fromEntries(specs.map((spec, index) => [`${index}.yaml`, document(index, spec)])));
  const args = ['label', '--local', '--filename', folder, '--output=json', 'read=true'];
  const { stdout } = await run(toolPath('kubectl'), args, { env: { KUBECONFIG: '/dev/null' } });
  const read = new Map(objectsIn(stdout).map(({ metadata, spec }) => [Number(Object(metadata).name), spec]));
  return specs.map((spec, index) => [spec, read.has(index) ? read.get(index) : REFUSED]);
}

function readByUs(spec: string) {
  try {
    return [spec, objectsIn(document(0, spec))[0].spec];
  } catch {
    return [spec, REFUSED];
  }
}

const disagreements = (ours: Value[][], theirs: Value[][]) =>
  theirs.flatMap(([spec, go], index) =>
    isEqual(ours[index][1], go) ? [] : [toJson({ spec, go, we: ours[index][1] })],
  );

describeWith(['kubectl'], 'against Go’s reader', () => {
  test('unquoted scalars, as values and as keys', async () => {
    const numberLike = fc.stringMatching(/^[-+]?(0[xXoObB]?[-+]?)?[0-9_]{0,9}\.?[0-9a-f_]{0,2}([eE][-+]?[0-9]{1,3})?$/);
    const words = [
      'yes',
      'yEs',
      'ON',
      'Off',
      'n',
      'NULL',
      'nULL',
      '~',
      '.Nan',
      '<<',
      '2001-12-14',
      '1e999',
      '-0.0',
      '1e18',
    ];
    const scalars = [...words, ...generate(numberLike, 800)].filter((text) => !/^-?$/.test(text));
    const specs = ['spec: .inf', 'spec: .NaN', ...scalars.flatMap((text) => [`spec: ${text}`, `spec:\n  ${text}: v`])];
    expect(disagreements(specs.map(readByUs), await readByGo(specs))).toEqual([]);
  });

  test('merges, anchors and repeated keys', async () => {
    const entry = fc.oneof(
      fc
        .tuple(fc.constantFrom('a', 'b', '80', '"<<"'), fc.constantFrom('7', '*one', '[*two]', ''))
        .map((pair) => pair.join(': ')),
      fc.constantFrom(
        '<<: *one',
        '<<: *two',
        '!!merge <<: *one',
        '<<: [*one, *two]',
        '<<: [*two, {b: 9}]',
        '<<: {80: 5}',
        '<<: 1',
        '<<: []',
      ),
    );
    const anchors = 'one: &one {a: 1, 80: 1}\ntwo: &two {<<: *one, a: 2, b: 2}\nspec:\n  ';
    const specs = generate(fc.array(entry, { minLength: 1, maxLength: 4 }), 300).map(
      (entries) => anchors + entries.join('\n  '),
    );
    expect(disagreements(specs.map(readByUs), await readByGo(specs))).toEqual([]);
  });

  test('whatever layout Go accepts, we read the same', async () => {
    const indent = fc.constantFrom('', ' ', '  ', '   ', '    ', '      ');
    const content = fc.constantFrom(
      ...['a: b', 'c:', '- d', '- e: f', '-', 'text', 'two words ', '# note', 'g: h # note', '', '', 'i:\tj', 'k : l'],
      ...['m: |', 'n: |-', 'o: |+', 'p: >', 'q: >-', 'r: |2', '- |', 's: | # note', '\ttabbed'],
      ...[
        't: "open',
        'shut"',
        "u: 'open",
        "shut'",
        'v: [w,',
        'x]',
        'yy: {z: 1,',
        'k: 2}',
        'slash\\',
        'e: "\\ \\x41"',
        'e: "it\\\'s"',
        'e: "\\/"',
        'e: a\x85  b',
        'e: "a\u2028b"',
        'e: &x',
        'e: *x',
        'e: [a, ]',
        'e: "x"# c',
        'e: [a]#c',
        'e: -',
        'e: [-a, ::, b:]',
        'e: {a: }',
        'e: [a:]',
        'e: {a:}',
        '\t',
        '%x',
      ],
      ...[
        'f: !local 1',
        'f: !!str',
        'f: ! 1',
        'u: http://a:1/#b',
        'w: [a:1, b: 2]',
        'w: {a:1, b}',
        '"k":v',
        '? long',
        ': value',
      ],
    );
    const lines = fc.array(
      fc.tuple(indent, content).map((line) => line.join('')),
      { minLength: 1, maxLength: 4 },
    );
    const specs = generate(fc.tuple(lines, fc.constantFrom('\n', '\n', '\r\n')), 2500).map(([body, end]) =>
      ['spec:', ...body].join(end),
    );
    const accepted = (await readByGo(specs)).filter(([, value]) => value !== REFUSED);
    expect(accepted.length).toBeGreaterThan(500);
    expect(
      disagreements(
        accepted.map(([spec]) => readByUs(String(spec))),
        accepted,
      ),
    ).toEqual([]);
  });

  test.each(['yaml', 'json'] as const)('Go reads our %s as the same values', async (format) => {
    const values = generate(anyValue, 600);
    // Argo CD reads each of our JSON objects as YAML, too.
    const specs = values.map((spec) => (format === 'json' ? `spec: ${toJson(spec)}` : toYaml({ spec })));
    expect(
      disagreements(
        specs.map((spec, index) => [spec, values[index]]),
        await readByGo(specs),
      ),
    ).toEqual([]);
  });
});
