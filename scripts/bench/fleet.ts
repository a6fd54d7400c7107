import { setTimeout as sleep } from 'node:timers/promises';
import { parseAllDocuments } from 'yaml';
import { GENERATE_PATHS } from '../../src/argocd/generate-paths.ts';
import { type Application, application, type Definition, kubectlApply } from '../../test/e2e/fixture/application.ts';
import type { ArgoCd } from '../../test/e2e/fixture/argo-cd.ts';
import { ARGOCD_NAMESPACE } from '../../test/e2e/fixture/install.ts';
import { asYaml } from '../../test/e2e/fixture/migration.ts';
import { givenRepository } from '../../test/e2e/fixture/repository.ts';
import { outputOf } from '../../test/support/program.ts';
import { type Chart, edit, placeChart, valueFiles } from './charts.ts';
import { type Measurement, medians, timed } from './measure.ts';
import { requireRendered } from './renders.ts';
import { isChosen, reportRatio } from './report.ts';

const SIZE = 48;
const ROUNDS = 3;
const TITLE = `fleet of ${SIZE} charts, one edited`;
const REFRESH = 'argocd.argoproj.io/refresh';

/** From a commit that touches one chart of a repository until all its Applications are refreshed. */
export async function benchFleet(argoCd: () => Promise<ArgoCd>, charts: readonly Chart[]): Promise<void> {
  if (!isChosen(TITLE)) return;
  const argo = await argoCd();
  const fleets: Measurement[] = [];
  for (const kind of ['migrated', 'native', 'annotated'] as const) fleets.push(await fleet(argo, charts, kind));
  const [migrated = 0, native = 0, annotated = 0] = await medians(fleets, ROUNDS);
  reportRatio(`${TITLE}: migrated / native`, [migrated, native], 0.5);
  reportRatio(`${TITLE}: native with the annotation / native`, [annotated, native]);
}

async function fleet(
  argo: ArgoCd,
  charts: readonly Chart[],
  kind: 'native' | 'annotated' | 'migrated',
): Promise<Measurement> {
  const repository = await givenRepository(argo, {});
  const definitions = Array.from({ length: SIZE }, (_, index): Definition => {
    const path = `charts/${index}`;
    placeChart(charts[index % charts.length] as Chart, repository.folder, path);
    const annotations = kind === 'annotated' ? { [GENERATE_PATHS]: '.' } : undefined;
    return { name: `${kind}-${index}`, source: repository.source(path, { helm: { valueFiles } }), annotations };
  });
  await repository.commit({});
  // Argo CD skips a render for the annotation's sake only in a repository that is registered as Git.
  await argo.cluster.call('POST', `/api/v1/namespaces/${ARGOCD_NAMESPACE}/secrets`, {
    metadata: { name: `fleet-${kind}`, labels: { 'argocd.argoproj.io/secret-type': 'repository' } },
    stringData: { type: 'git', url: repository.url },
  });
  const yaml = asYaml(definitions);
  const migrate = ['migrate', '--no-render', '--repo', repository.folder, '-'];
  const applied = kind === 'migrated' ? await outputOf(argo.unflap(migrate, yaml)) : yaml;
  const apps = definitions.map(({ name }) => application(argo, name));
  // A few at a time: all first renders at once would run into the controller's deadline on a small machine.
  const documents = parseAllDocuments(applied).map(String);
  for (let start = 0; start < SIZE; start += 8) {
    await kubectlApply(argo, documents.slice(start, start + 8).join('---\n'));
    for (const app of apps.slice(start, start + 8))
      requireRendered(app.name, (await app.until('to be compared', ({ status }) => status?.reconciledAt)).status);
  }

  return async () => {
    await repository.commit(edit('charts/0'));
    return timed(async () => {
      await Promise.all(apps.map((app) => app.patch({ metadata: { annotations: { [REFRESH]: 'normal' } } })));
      for (const app of apps) await untilRefreshed(app);
    })();
  };
}

/** Asks at a steady, short interval, since the wait is what is timed. */
async function untilRefreshed(app: Application): Promise<void> {
  for (let polls = 1; ; polls++) {
    const { metadata, status } = await app.get();
    if (!metadata.annotations?.[REFRESH]) return requireRendered(app.name, status);
    if (polls > 6000) throw new Error(`${app.name} was not refreshed\n${await app.explain()}`);
    // The controller at times misses a change. Any new event mends that.
    if (polls % 100 === 0) await app.patch({ metadata: { annotations: { nudge: `${performance.now()}` } } });
    await sleep(30);
  }
}
