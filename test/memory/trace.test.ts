import { expect, test } from 'vitest';
import { traceDerived } from '../../src/memory/landings/trace.ts';

const site = { id: 'pin', file: 'secret.yaml', line: 1, source: '', isInMetadata: false };
const runWith = (pin: string) => ({
  calls: [{ site, key: 'pin 1', name: 'randInt' as const, args: [1000, 9999], item: '', result: { value: pin } }],
  manifests: [
    {
      object: { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData: { pin } },
      origin: { file: 'a' },
    },
  ],
});

test('a number that is also valid base64 is found as it is, so that an import can read it', async () => {
  const base = runWith('1400');
  const traces = await traceDerived(base, async () => runWith('1401'), base.calls);
  expect(traces).toMatchObject([{ text: '1400', isDerived: false }]);
});
