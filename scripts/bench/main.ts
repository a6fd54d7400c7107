// Prints each speed target beside what was measured. docs/performance.md has the flags and the method.
import { rmSync } from 'node:fs';
import { type OwnArgoCd, startArgoCd } from '../../test/e2e/fixture/argo-cd.ts';
import { fronts } from '../../test/e2e/fixture/sidecar.ts';
import { temporaryFolder } from '../../test/support/files.ts';
import { chartsIn, generatedCharts } from './charts.ts';
import { benchCommandLine } from './command-line.ts';
import { benchFleet } from './fleet.ts';
import { benchRenders } from './renders.ts';
import { flags } from './report.ts';
import { benchSoak } from './soak.ts';

const scratch = temporaryFolder({});
process.on('exit', () => rmSync(scratch, { recursive: true }));

const front = fronts.find((name) => name === flags.front);
if (!front) throw new Error(`--front takes ${fronts.join(' or ')}`);
const charts = flags.charts ? chartsIn(flags.charts) : generatedCharts(scratch);

// A chart that lacks a dependency fails on the plugin, which goes first, so that no download is timed.
const settings = { front, remotes: { allow: [] } };
let started: Promise<OwnArgoCd> | undefined;
const argoCd = (): Promise<OwnArgoCd> => (started ??= startArgoCd(settings));
try {
  await benchRenders(argoCd, charts);
  await benchFleet(argoCd, charts);
  if (front === 'resident') await benchSoak(argoCd);
} finally {
  await (await started)?.stop();
}
await benchCommandLine(scratch);
