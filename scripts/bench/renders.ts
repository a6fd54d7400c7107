import { type Application, givenApplication, type Json, onPlugin } from '../../test/e2e/fixture/application.ts';
import type { ArgoCd } from '../../test/e2e/fixture/argo-cd.ts';
import { givenRepository, type Repository } from '../../test/e2e/fixture/repository.ts';
import { type Chart, edit, placeChart, valueFiles } from './charts.ts';
import { manifestsOf } from './inputs.ts';
import { medians } from './measure.ts';
import { flags, isChosen, reportRatio } from './report.ts';

/** For an unchanged chart, by the end of its folder's name. */
const TARGETS = { 'kube-state-metrics': 0.55, 'bitnami-redis': 0.65, 'kube-prometheus-stack': 0.75, harbor: 0.15 };
const EDITED_TARGET = 1.5;
const OTHER_CHARTS = 6;
const PATH = 'app';

interface Workload {
  readonly name: string;
  readonly native: object;
  readonly plugin: object;
  fill(repository: Repository): unknown;
  /** Each is a title, a commit to make before each render or none, and the target. */
  readonly rows: readonly [string, (() => Record<string, string>) | undefined, number | undefined][];
}

/** The repo-server's time for one render, on the plugin and natively. */
export async function benchRenders(argoCd: () => Promise<ArgoCd>, charts: readonly Chart[]): Promise<void> {
  for (const workload of [...chartWorkloads(charts), ...fileWorkloads()]) {
    const titleOf = (row: string): string => `${workload.name}, ${row}: plugin / native`;
    const rows = workload.rows.filter(([row]) => isChosen(titleOf(row)));
    if (rows.length === 0) continue;
    const argo = await argoCd();
    const sides = [await side(argo, workload, 'plugin'), await side(argo, workload, 'native')];
    for (const [row, change, target] of rows) {
      const measurements = sides.map(({ repository, app }) => async () => {
        if (change) await repository.commit(change());
        return renderTime(argo, app);
      });
      reportRatio(titleOf(row), await medians(measurements, Number(flags.rounds)), target);
    }
    for (const { app } of sides) await app.patch({ metadata: { annotations: IDLE } });
  }
}

export const IDLE = { 'argocd.argoproj.io/skip-reconcile': 'true' };

/** The charts with a target and an even sample of the rest, or those that --chart names. */
function chartWorkloads(charts: readonly Chart[]): Workload[] {
  const targets = new Map(
    Object.entries(TARGETS).map(([end, target]) => [charts.find(({ name }) => name.endsWith(end)), target]),
  );
  const others = charts.filter((chart) => !targets.has(chart));
  const sample = others.filter((_, index) => index % Math.ceil(others.length / OTHER_CHARTS) === 0);
  const chosen = flags.chart
    ? charts.filter(({ name }) => flags.chart?.includes(name))
    : [...charts.filter((chart) => targets.has(chart)), ...sample];
  return chosen.map((chart) => ({
    name: chart.name,
    native: { helm: { valueFiles } },
    plugin: { plugin: { ...onPlugin.plugin, parameters: [{ name: 'values-files', array: valueFiles }] } },
    fill: ({ folder }) => placeChart(chart, folder, PATH),
    rows: [
      ['unchanged', undefined, targets.get(chart)],
      ['commit beside it', () => ({ 'README.md': `${performance.now()}` }), undefined],
      ['edited', () => edit(PATH), EDITED_TARGET],
    ],
  }));
}

function fileWorkloads(): Workload[] {
  const directory = { [`${PATH}/manifests.yaml`]: manifestsOf(25e3) };
  const kustomization = {
    ...directory,
    [`${PATH}/kustomization.yaml`]: 'namePrefix: a-\nresources: [manifests.yaml]\n',
  };
  return Object.entries({ directory, kustomization }).map(([name, files]) => ({
    name,
    native: {},
    plugin: onPlugin,
    fill: ({ commit }) => commit(files),
    rows: [['unchanged', undefined, 1]],
  }));
}

/** Each side has its own repository, so that neither finds a commit already fetched. */
async function side(
  argo: ArgoCd,
  workload: Workload,
  kind: 'native' | 'plugin',
): Promise<{ repository: Repository; app: Application }> {
  const repository = await givenRepository(argo, {});
  await workload.fill(repository);
  await repository.commit({});
  const name = `${workload.name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, 24)}-${kind}`;
  const app = await givenApplication(argo, { name, source: repository.source(PATH, workload[kind]) });
  await app.until('to be compared', ({ status }) => status?.reconciledAt);
  return { repository, app };
}

/** What the repo-server logs for the GenerateManifest call of a hard refresh. Any other call is served from its cache. */
async function renderTime(argo: ArgoCd, app: Application): Promise<number> {
  const before = argo.log('repo-server').length;
  requireRendered(app.name, await app.refresh('hard'));
  const calls = argo
    .log('repo-server')
    .slice(before)
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line))
    .filter((entry) => entry['grpc.method'] === 'GenerateManifest' && entry['grpc.code'] === 'OK');
  if (calls.length === 0) throw new Error(`the repo-server logged no render of ${app.name}`);
  return Math.max(...calls.map((entry) => Number(entry['grpc.time_ms'])));
}

/** A failure would be quick. */
export function requireRendered(name: string, { conditions = [] }: Json): void {
  const failure = conditions.find(({ message }: Json) => message.includes('failed to generate manifest'));
  if (failure) throw new Error(`${name}: ${failure.message}`);
}
