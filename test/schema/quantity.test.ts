import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalQuantity } from '../../src/schema/quantity.ts';

test.each(['', '.', 'Mi', '1 Gi', '1gi', '1GB', '1e', '1e999999999', '99Ei', '9'.repeat(100_000), true, null])(
  '%# is left for the server to judge',
  (value) => expect(canonicalQuantity(value)).toBeUndefined(),
);

test('any text is refused, or has a canonical form that is its own', () => {
  const text = fc.string({ unit: fc.constantFrom(...'000123456789.+-eEiKMGmnuk '), maxLength: 9 });
  fc.assert(
    fc.property(text, fc.boolean(), (input, milli) => {
      const canonical = canonicalQuantity(input, milli);
      if (canonical !== undefined) expect(canonicalQuantity(canonical, milli)).toBe(canonical);
    }),
    { seed: 2, numRuns: 20_000 },
  );
});
