import { messageOf } from '../../src/support/errors.ts';
import { MEBIBYTE } from '../../src/support/limits.ts';
import { givenApplication, onPlugin } from '../../test/e2e/fixture/application.ts';
import type { OwnArgoCd } from '../../test/e2e/fixture/argo-cd.ts';
import { archiveOf, callPlugin, metricsAt } from '../../test/sidecar/client.ts';
import { chartFiles, manifestsOf } from './inputs.ts';
import { median } from './measure.ts';
import { IDLE } from './renders.ts';
import { flags, isChosen, report } from './report.ts';

const AT_A_TIME = 16;
const APPLICATIONS = 48;
/** Prime to the number of Applications, so that all are edited in turn. */
const EDIT_EVERY = 5;
const MOST_MEBIBYTES = 512;
const source = { repoURL: 'https://git.example.com/soak.git', path: '.', targetRevision: 'main' };

/** Many renders, sent straight to the sidecar's socket. Each is of a new commit, and every fifth of an edit. */
export async function benchSoak(argoCd: () => Promise<OwnArgoCd>): Promise<void> {
  const count = Number(flags.renders);
  const title = `${count} renders, ${AT_A_TIME} at a time`;
  if (!isChosen(title)) return;
  const argo = await argoCd();
  const directory = { 'manifests.yaml': manifestsOf(25e3) };
  const kustomization = { ...directory, 'kustomization.yaml': 'resources: [manifests.yaml]\n' };
  const kinds = [chartFiles(25e3, true), chartFiles(250e3, true), directory, kustomization];
  const archives: Buffer[] = [];
  for (let app = 0; app < APPLICATIONS; app++) {
    await givenApplication(argo, { name: `soak-${app}`, source: { ...source, ...onPlugin }, annotations: IDLE });
  }
  await argo.sidecar.restart();

  function render(index: number): Promise<unknown> {
    const app = index % APPLICATIONS;
    const edited = { ...kinds[app % kinds.length], 'notes.txt': `${index}` };
    if (!archives[app] || index % EDIT_EVERY === 0) archives[app] = archiveOf(edited);
    const env = {
      ARGOCD_APP_NAME: `soak-${app}`,
      ARGOCD_APP_NAMESPACE: `soak-${app}`,
      ARGOCD_APP_PROJECT_NAME: 'default',
      ARGOCD_APP_REVISION: index.toString(16).padStart(40, '0'),
      ARGOCD_APP_SOURCE_REPO_URL: source.repoURL,
      ARGOCD_APP_SOURCE_PATH: source.path,
      ARGOCD_APP_SOURCE_TARGET_REVISION: source.targetRevision,
    };
    return callPlugin(argo.sidecar.socket, 'generateManifest', { archive: archives[app], env });
  }

  const failures: string[] = [];
  const samples: number[] = [];
  const queue = Array(count).keys();
  const started = performance.now();
  async function drain(): Promise<void> {
    for (const index of queue) {
      await render(index).catch((error) => failures.push(messageOf(error)));
      if (index % 20 > 0) continue;
      samples.push(Number((await metricsAt(argo.sidecar.metricsUrl)).unflap_memory_bytes) / MEBIBYTE);
    }
  }
  await Promise.all(Array.from({ length: AT_A_TIME }, drain));

  const seconds = ((performance.now() - started) / 1000).toFixed(0);
  report(`${title}: failures`, `${failures.length} in ${seconds} s`, { text: '0', holds: failures.length === 0 });
  if (failures[0]) console.log(failures[0]);
  const peak = Math.max(...samples);
  report(`${title}: peak memory`, `${peak.toFixed(0)} MiB`, {
    text: `${MOST_MEBIBYTES}`,
    holds: peak < MOST_MEBIBYTES,
  });
  const fifth = samples.length / 5;
  const trend = [0, 1, 2, 3, 4].map((at) => median(samples.slice(at * fifth, (at + 1) * fifth)).toFixed(0));
  report(`${title}: memory in each fifth of the run`, `${trend.join(', ')} MiB`);
}
