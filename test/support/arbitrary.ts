import fc from 'fast-check';
import type { Value } from '../../src/manifest/value.ts';

/** Text that YAML readers disagree about, or that needs quoting. */
export const trickyText = fc.oneof(
  fc.constantFrom(
    '',
    ' ',
    'y',
    'No',
    'on',
    '~',
    'null',
    '<<',
    '=',
    '---',
    '...',
    '__proto__',
    'constructor',
    '.inf',
    '2024-01-02',
    '1:30',
    '[object Object]',
  ),
  fc.stringMatching(/^[-+]?(0[xXobB]?)?[0-9_]{0,5}\.?[0-9a-f_]{0,3}([eE][-+]?[0-9]{1,3})?$/),
  fc.string({
    unit: fc.constantFrom(...' \n\n\t\rab:#-"\'\\|>{}[],&*!%@`?é🙂\x7f\x85\xa0\u2028\ufeff\ufffe\0'),
    maxLength: 10,
  }),
);

const scalar = fc.oneof(
  trickyText,
  fc.constantFrom(null, true, false, 1e21, 1e-7, 2n ** 63n - 1n, -(2n ** 63n), 2n ** 53n + 1n),
  fc.integer(),
  fc.integer().map((thousandths) => thousandths / 1000),
);

export const anyValue: fc.Arbitrary<Value> = fc.letrec<{ value: Value }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(trickyText, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
})).value;

export const sample = (spec: Value) => ({
  apiVersion: 'example.com/v1',
  kind: 'Sample',
  metadata: { name: 'x' },
  spec,
});
