import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ChartReference } from '../argocd/source-options.ts';
import type { NamedFile } from '../sources/helm/chart-files.ts';
import { flags } from '../sources/program.ts';
import type { UserHelm } from '../sources/source.ts';
import { cachedIn, once } from '../support/cached.ts';
import { digest } from '../support/digest.ts';
import { UnflapError } from '../support/errors.ts';
import { listFolder, readBytes } from '../support/files.ts';
import { shownUrl } from '../support/url.ts';
import { runAsUser } from './user-programs.ts';

interface HelmRepository {
  readonly name: string;
  readonly url: string;
}

/** Pulls with the user's repositories and registry logins. Indexes go below `folder`, so none of their files changes. */
export function userHelm(folder: string): UserHelm {
  const pulls = new Map<string, Promise<NamedFile>>();
  const repositories = once(async (): Promise<HelmRepository[]> => {
    // Helm fails where there are none.
    return JSON.parse(await runAsUser('helm', ['repo', 'list', '--output=json'], 'helm').catch(() => '[]'));
  });

  /** Downloads a repository's index, once. */
  const open = cachedIn(new Map<string, Promise<{ alias: string; env: NodeJS.ProcessEnv }>>(), async (repoURL) => {
    const what = `cannot read the chart repository ${shownUrl(repoURL)}`;
    const home = join(folder, digest([repoURL]));
    const known = (await repositories()).find(({ url }) => url.replace(/\/+$/, '') === repoURL);
    const env = { HELM_REPOSITORY_CACHE: home, ...(!known && { HELM_REPOSITORY_CONFIG: `${home}.yaml` }) };
    const args = known ? ['update', '--', known.name] : ['add', '--', 'source', repoURL];
    await runAsUser('helm', ['repo', ...args], what, { env });
    return { alias: known?.name ?? 'source', env };
  });

  async function pullInto(destination: string, { repoURL, name, version }: ChartReference): Promise<NamedFile> {
    mkdirSync(destination, { recursive: true });
    const { alias, env } = repoURL.startsWith('oci:') ? { alias: repoURL, env: {} } : await open(repoURL);
    const what = `cannot pull chart ${JSON.stringify(name)} from ${shownUrl(repoURL)}`;
    await runAsUser('helm', ['pull', ...flags({ version, destination }), '--', `${alias}/${name}`], what, { env });
    const [archive] = listFolder(destination);
    if (!archive) throw new UnflapError('chart', `${what}: helm saved no archive`);
    return { name: archive.name, content: readBytes(join(destination, archive.name)) };
  }

  return {
    pull(chart) {
      const key = digest([chart.repoURL, chart.name, chart.version]);
      const pull = pulls.get(key) ?? pullInto(join(folder, key), chart);
      pulls.set(key, pull);
      return pull;
    },
    urlOf: async (alias) => (await repositories()).find(({ name }) => name === alias)?.url,
  };
}
