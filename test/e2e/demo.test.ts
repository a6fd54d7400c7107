import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWith } from '../support/needs.ts';
import { outputOf, projectRoot, run } from '../support/run.ts';
import { argoCdTools } from './fixture/argo-cd.ts';

describeWith(argoCdTools({}), 'the demo', () => {
  test('shows each example OutOfSync natively, and Synced on the plugin', async () => {
    // Not `npm run demo`, which would build again under the other tests.
    const args = ['--import', 'tsx', 'scripts/demo.ts'];
    const output = await outputOf(run(process.execPath, args, { cwd: projectRoot, env: { NO_COLOR: '1' } }));

    const shown = [...output.matchAll(/^examples\/(.*)\n +Argo CD alone +OutOfSync.*\n +with unflap +Synced$/gm)];
    expect(shown.map(([, example]) => example)).toEqual(readdirSync(join(projectRoot, 'examples')));
  });
});
