import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { clusterOf } from '../argocd/application.ts';
import { applicationFilesAt } from '../argocd/application-files.ts';
import { readParameters } from '../argocd/parameters.ts';
import type { Manifest } from '../manifest/value.ts';
import { type ApplicationSource, applicationSources, readApplications } from '../sources/application.ts';
import { environmentMatching } from '../sources/program.ts';
import type { UserHelm } from '../sources/source.ts';
import { withWorkspace } from '../sources/workspace.ts';
import { readOperand, STANDARD_INPUT, type TextFile } from '../support/files.ts';
import { findCheckout, realPath } from '../support/paths.ts';
import { type Input, sourceInput } from './input.ts';
import { localSource } from './local-sources.ts';
import type { PipelineOptions } from './options.ts';

/** One input for each source of each Application in these files and folders, as the sidecar would be asked for it. */
export async function applicationInputs(
  given: readonly (string | TextFile)[],
  options: PipelineOptions,
): Promise<Input[]> {
  const inputs: Input[] = [];
  for (const application of given.flatMap(applicationsAt)) inputs.push(...(await inputsOf(application, options)));
  return inputs;
}

function applicationsAt(entry: string | TextFile): Manifest[] {
  if (typeof entry !== 'string') return readApplications([entry], entry.file);
  return readApplications(applicationFilesAt([entry]).map(readOperand), entry === '-' ? STANDARD_INPUT : entry);
}

async function inputsOf(application: Manifest, options: PipelineOptions): Promise<Input[]> {
  const root = options.repo === undefined ? findRoot(application) : realPath(resolve(options.repo));
  const entries = applicationSources(application, root);
  const asksForCommit = entries.some(({ parameters }) => JSON.stringify(parameters).includes('ARGOCD_APP_REVISION'));
  const commit = asksForCommit && findCheckout(root) ? await commitOf(root) : undefined;
  return entries.map((entry) => applicationInput(entry, { root, commit }, options));
}

/** One source of an Application, in the checkout at `root`. */
export function applicationInput(
  entry: ApplicationSource,
  { root, commit, helm }: { root: string; commit?: string; helm?: UserHelm },
  options: PipelineOptions,
): Input {
  const { options: sourceOptions, config } = readParameters(entry.parameters);
  const source = localSource(root, { ...entry, revision: commit ?? entry.targetRevision }, sourceOptions, options);
  const { spec, declared } = entry;
  return { ...sourceInput({ ...source, helm }, config), spec, declared, cluster: clusterOf(spec) };
}

/** The first checkout that has the Application's paths: the one that holds its file, or the current one. */
function findRoot(application: Manifest): string {
  const here = realPath(resolve());
  const folder = realPath(resolve(dirname(application.origin.file)));
  const roots = [findCheckout(folder), findCheckout(here)].flatMap((root) => root ?? []);
  const hasPaths = (root: string): boolean =>
    applicationSources(application, root).every(({ path }) => existsSync(join(root, path)));
  return roots.find(hasPaths) ?? here;
}

async function commitOf(root: string): Promise<string> {
  const settings = { cwd: root, env: environmentMatching(/^HOME$/) };
  return (await withWorkspace((workspace) => workspace.run('git', ['rev-parse', 'HEAD'], settings))).trim();
}
