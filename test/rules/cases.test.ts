import { describe, expect, test } from 'vitest';
import { writeObjects } from '../../src/manifest/write.ts';
import { cases, normalizeObjects, settle } from '../support/cases.ts';

describe.each(['1.33', '1.34'])('on Kubernetes %s', (kubeVersion) => {
  test.each(cases)('$name settles, and a second pass changes nothing', ({ input, settled }) => {
    const before = writeObjects(input, 'json');
    const output = settle(input, { kubeVersion });

    expect(output).toEqual(settled(kubeVersion));
    expect(normalizeObjects(output, { kubeVersion }).flatMap(({ changes }) => changes)).toEqual([]);
    expect(writeObjects(input, 'json')).toBe(before);
  });
});
