// Prints each speed target beside what was measured. docs/performance.md has the flags and the method.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { DEFAULT_KUBE_VERSION } from '../../src/schema/versions.ts';
import { manifestsOf, manyObjects, oneObject, writeChart } from './inputs.ts';
import { medians, run, twoAtATime, type Work } from './measure.ts';
import { post, withServer } from './server.ts';

const text = { type: 'string' } as const;
const { values: flags } = parseArgs({
  options: {
    only: text,
    '25kb': text,
    '5mb': text,
    '12mb': text,
    'large-chart': text,
    'small-chart': text,
    'plain-chart': text,
  },
});

const scratch = mkdtempSync(join(tmpdir(), 'unflap-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));
const cli = resolve('dist/cli.js');

function file(content: string): string {
  const path = join(scratch, `${randomUUID()}.yaml`);
  writeFileSync(path, content);
  return path;
}

/** A chart where Argo CD would unpack it. */
function chart(given: string | undefined, bytes: number, generates: boolean): string {
  const folder = join(scratch, '_cmp_server', randomUUID(), 'chart');
  if (!given) return writeChart(folder, bytes, generates);
  cpSync(given, folder, { recursive: true, dereference: true });
  return folder;
}

function unflap(...args: string[]): Work {
  return () => run(process.execPath, [cli, ...args]);
}

function renderJson(path: string): Work {
  return unflap('render', path, '-o', 'json');
}

const HELM_TEMPLATE = [
  'template',
  'bench',
  '.',
  '-n',
  'bench',
  '--include-crds',
  '--kube-version',
  DEFAULT_KUBE_VERSION,
];

function helmTemplate(cwd: string): Work {
  return () => run('helm', HELM_TEMPLATE, { cwd });
}

/** Each run is a new revision. `name` and `values` say whether the Application and its inputs are new too. */
function generate(cwd: string, name: () => string, values: () => string = () => '{}'): Work {
  return () => {
    const env = {
      ARGOCD_APP_NAME: name(),
      ARGOCD_APP_NAMESPACE: 'bench',
      ARGOCD_APP_PROJECT_NAME: 'default',
      ARGOCD_APP_REVISION: randomUUID(),
      ARGOCD_APP_SOURCE_REPO_URL: 'https://example.com/bench.git',
      ARGOCD_APP_SOURCE_PATH: 'chart',
      ARGOCD_APP_PARAMETERS: JSON.stringify([{ name: 'values', string: values() }]),
      KUBE_VERSION: DEFAULT_KUBE_VERSION,
      UNFLAP_STATE_DIR: join(scratch, 'state'),
      UNFLAP_CACHE_DIR: join(scratch, 'cache'),
    };
    return run(process.execPath, [cli, 'generate'], { cwd, env });
  };
}

function report(title: string, measured: string, target: string, holds: boolean): void {
  console.log(`${holds ? 'holds ' : 'MISSED'}  ${title.padEnd(62)}${measured.padEnd(28)}target ${target}`);
}

/** `most` is the largest ratio of our time to the sum of the others' that meets the target. */
async function compare(title: string, most: number, rounds: number, ours: Work, ...others: Work[]): Promise<void> {
  if (!title.includes(flags.only ?? '')) return;
  const [time = 0, ...otherTimes] = await medians([ours, ...others], rounds);
  const base = otherTimes.reduce((sum, each) => sum + each);
  report(
    title,
    `${time.toFixed(0)} / ${base.toFixed(0)} ms = ${(time / base).toFixed(2)}`,
    `${most}`,
    time / base <= most,
  );
}

const small = flags['25kb'] ?? file(manifestsOf(25e3));
const large = { '5 MB': flags['5mb'] ?? file(manifestsOf(5e6)), '12 MB': flags['12mb'] ?? file(manifestsOf(12e6)) };

for (const [size, path] of Object.entries(large)) {
  const yq: Work = () => run('yq', ['.', path]);
  await compare(`render -o json, ${size} / yq .`, 0.5, 7, renderJson(path), yq);
  await compare(`render as YAML, ${size} / yq .`, 1, 7, unflap('render', path), yq);
}
await compare('render -o json, 25 KB / node -e 0', 2.5, 41, renderJson(small), () =>
  run(process.execPath, ['-e', '0']),
);

await withServer(cli, async (url) => {
  const body = readFileSync(small);
  const request: Work = () => post(`${url}/v1/normalize`, body);
  // A server is long-lived, so it is timed warm.
  await medians([request], 200);
  await compare('POST /v1/normalize, 25 KB / render', 0.1, 41, request, unflap('render', small));
});

for (const args of [['explain'], ['check'], ['diff', '--live', large['5 MB']]]) {
  await compare(`${args[0]}, 5 MB / render -o json`, 2.5, 7, unflap(...args, large['5 MB']), renderJson(large['5 MB']));
}
await compare(
  'ten times the objects / one time',
  12,
  3,
  renderJson(file(manyObjects(8000))),
  renderJson(file(manyObjects(800))),
);
await compare(
  'one object ten times as large / one time',
  12,
  3,
  renderJson(file(oneObject(200_000))),
  renderJson(file(oneObject(20_000))),
);

for (const format of ['json', 'yaml'].filter(() => 'peak memory'.includes(flags.only ?? ''))) {
  const printPeak = 'require(process.argv[1]); process.on("exit", () => console.error(process.resourceUsage().maxRSS))';
  const mebibytes =
    Number(await run(process.execPath, ['-e', printPeak, cli, 'render', large['12 MB'], '-o', format])) / 1024;
  report(`peak memory, render -o ${format}, 12 MB`, `${mebibytes.toFixed(0)} MiB`, '256', mebibytes <= 256);
}

const largeChart = chart(flags['large-chart'], 5e6, true);
const smallChart = chart(flags['small-chart'], 25e3, true);
const plainChart = chart(flags['plain-chart'], 25e3, false);
const sameApp = (): string => 'bench';
const newApp = (): string => `bench-${randomUUID().slice(0, 8)}`;

await compare(
  'generate unchanged, large chart / helm template',
  0.25,
  7,
  generate(largeChart, sameApp),
  helmTemplate(largeChart),
);
await compare(
  'generate unchanged, small chart / helm template',
  1,
  15,
  generate(smallChart, () => 'small'),
  helmTemplate(smallChart),
);
await compare(
  'generate first, large chart / helm template',
  3.5,
  5,
  generate(largeChart, newApp),
  helmTemplate(largeChart),
);

const plainOutput = file(
  execFileSync('helm', HELM_TEMPLATE, { cwd: plainChart, encoding: 'utf8', maxBuffer: Infinity }),
);
await compare(
  'generate first, nothing to remember / helm template + render',
  1.2,
  15,
  generate(plainChart, newApp),
  helmTemplate(plainChart),
  renderJson(plainOutput),
);

const fleet = Array.from({ length: 200 }, (_, index) =>
  generate(
    smallChart,
    () => `app-${index}`,
    () => `commit: ${index === 0 ? randomUUID() : 'first'}`,
  ),
);
await compare(
  'generate, 200 Applications, one changed / helm template',
  1,
  1,
  () => twoAtATime(fleet),
  () => twoAtATime(fleet.map(() => helmTemplate(smallChart))),
);
