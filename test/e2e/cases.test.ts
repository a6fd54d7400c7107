import { test } from 'vitest';
import { diffModes } from './fixture/application.ts';
import { describeInOwnArgoCd } from './fixture/suites.ts';
import { remedyCrds, remedyTests } from './remedies.ts';
import { judge, recordedVerdicts, schemaCrds } from './verdicts.ts';

/** Where a running Argo CD 3.4 differs from the verdicts, which come from the diff package of a later version. */
const corrections = {
  'native ssa': { 'custom-list-key-default': 'out-of-sync' },
  // The diff's dry run meets the immutable field before the second sync does.
  'native ssd': { 'job-blank-labels': 'diff-fails' },
};

// Not the shared Argo CD: the cases add CRDs, and APIServices that never answer.
describeInOwnArgoCd('the fixture cases in Argo CD 3.4', { crds: [...schemaCrds, ...remedyCrds] }, (argo) => {
  for (const side of ['native', 'plugin'] as const) {
    test.concurrent.for(diffModes)(`${side}, in the diff mode %s`, async (mode, { expect }) => {
      const expected = { ...recordedVerdicts(side, mode), ...corrections[`${side} ${mode}`] };
      expect(await judge(argo(), side, mode, expected)).toEqual(expected);
    });
  }

  remedyTests(argo);
});
