import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readParameters } from '../argocd/parameters.ts';
import type { InputFlags } from '../cli/input.ts';
import type { Fields } from '../manifest/value.ts';
import { readApplications } from '../sources/application.ts';
import { environmentMatching } from '../sources/program.ts';
import type { Source } from '../sources/source.ts';
import { withWorkspace } from '../sources/workspace.ts';
import { findCheckout, realPath } from '../support/paths.ts';
import { localSource } from './local-sources.ts';

/** The sources of the Applications in a file, by way of the parameters that the sidecar would get. */
export async function readSources(
  file: string,
  flags: InputFlags,
): Promise<{ source: Source; spec: Fields; config?: string }[]> {
  const root = flags.repo === undefined ? findRoot(file) : realPath(resolve(flags.repo));
  const entries = readApplications(file, root);
  const asksForCommit = entries.some(({ parameters }) => JSON.stringify(parameters).includes('ARGOCD_APP_REVISION'));
  const commit = asksForCommit && findCheckout(root) ? await commitOf(root) : undefined;
  return entries.map((entry) => {
    const { options, config } = readParameters(entry.parameters);
    const app = { ...entry, revision: commit ?? entry.targetRevision };
    return { source: localSource(root, app, options, flags), spec: entry.spec, config };
  });
}

/** An Application lies beside its source or in a repository of its own. The first checkout with its paths counts. */
function findRoot(file: string): string {
  const here = realPath(resolve());
  const roots = [findCheckout(realPath(resolve(dirname(file)))), findCheckout(here)].flatMap((root) => root ?? []);
  const hasPaths = (root: string): boolean =>
    readApplications(file, root).every(({ path }) => existsSync(join(root, path)));
  return roots.find(hasPaths) ?? here;
}

async function commitOf(root: string): Promise<string> {
  const settings = { cwd: root, env: environmentMatching(/^HOME$/) };
  return (await withWorkspace((workspace) => workspace.run('git', ['rev-parse', 'HEAD'], settings))).trim();
}
