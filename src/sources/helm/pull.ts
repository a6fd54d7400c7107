import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { ChartReference } from '../../argocd/source-options.ts';
import { addCached, cacheFolder, readCached } from '../../support/disk-cache.ts';
import { messageOf, UnflapError } from '../../support/errors.ts';
import { listFolder, readBytes } from '../../support/files.ts';
import { shownUrl } from '../../support/url.ts';
import { flags, networkEnvironment } from '../program.ts';
import { loadRemotes } from '../remotes.ts';
import type { Credential } from '../remotes-file.ts';
import type { Source } from '../source.ts';
import type { Workspace } from '../workspace.ts';
import type { NamedFile } from './chart-files.ts';

interface Pull extends ChartReference {
  readonly credential: Credential | undefined;
  readonly passCredentials: boolean;
}

const EXACT_VERSION = /^v?\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?$/;

/** Safe as an argument and as a path. */
export function isChartName(name: string): boolean {
  return /^\w[\w.-]*(?:\/\w[\w.-]*)*$/.test(name);
}

/** A chart's archive, from an HTTP repository or an OCI registry. */
export async function pullChart(
  { repoURL: given, name, version }: ChartReference,
  source: Source,
  workspace: Workspace,
): Promise<NamedFile> {
  // Argo CD writes an OCI repository without a scheme.
  const repoURL = (given.includes('://') ? given : `oci://${given}`).replace(/\/+$/, '');
  const what = `chart ${JSON.stringify(name)} from ${shownUrl(repoURL)}`;
  if (!/^(?:https?|oci):\/\/[^/]/.test(repoURL))
    throw new UnflapError('confinement', `${what}: expected an http, https or oci URL`);
  if (!isChartName(name)) throw new UnflapError('parameter', `${what}: not the name of a chart`);

  const remotes = await loadRemotes(source.app.project);
  const url = repoURL.startsWith('oci:') ? `${repoURL}/${name}` : repoURL;
  remotes.check(url, 'the chart repository', EXACT_VERSION.test(version));
  const passCredentials = source.options.helm?.passCredentials === true;
  const pull = { repoURL, name, version, credential: remotes.credentialFor(url), passCredentials };
  if (source.helm && !pull.credential) return source.helm.pull({ repoURL, name, version });
  const fetch = (): Promise<NamedFile> =>
    runPull(pull, workspace).catch((error) => {
      throw new UnflapError('chart', `cannot pull ${what}: ${explain(error, pull, source.app.project)}`);
    });
  if (!EXACT_VERSION.test(version)) return fetch();
  // The credential is part of the key, so a project finds only what it could have pulled itself.
  const key = hashOf(pull);
  let content = readCached(cacheFolder(), key);
  if (!content) {
    ({ content } = await fetch());
    addCached(cacheFolder(), key, content);
  }
  return { name: `${basename(name)}-${version}.tgz`, content };
}

/** The password stays off the command line, which other processes can read. */
async function runPull(
  { repoURL, name, version, credential, passCredentials }: Pull,
  workspace: Workspace,
): Promise<NamedFile> {
  const { username, password = '', caFile, certFile, keyFile, insecure, plainHTTP } = credential ?? {};
  const isOci = repoURL.startsWith('oci:');
  // Charts from one repository share a home, and so one download of its index.
  const folder = `helm-${hashOf([repoURL, credential])}`;
  const home = workspace.path(folder);
  const env = { ...networkEnvironment(), HOME: home, HELM_REGISTRY_CONFIG: join(home, 'registry/config.json') };
  const helm = (args: string[], input?: string): Promise<string> =>
    workspace.run('helm', args, { env, cwd: home, input });

  const auth = Buffer.from(`${username}:${password}`).toString('base64');
  const auths = isOci && username ? { [String(repoURL.split('/')[2])]: { auth } } : {};
  workspace.write(`${folder}/registry/config.json`, JSON.stringify({ auths }));
  const tls = { 'ca-file': caFile, 'cert-file': certFile, 'key-file': keyFile, 'insecure-skip-tls-verify': insecure };
  if (isOci) {
    await helm(['pull', `${repoURL}/${name}`, ...flags({ version, ...tls, 'plain-http': plainHTTP })]);
  } else {
    const login = { username, 'password-stdin': Boolean(username), 'pass-credentials': passCredentials };
    await helm(['repo', 'add', 'source', repoURL, ...flags({ ...tls, ...login })], password);
    await helm(['pull', `source/${name}`, ...flags({ version })]);
  }
  const archive = listFolder(home).find((entry) => entry.isFile());
  if (!archive) throw new UnflapError('chart', 'helm saved no archive');
  const content = readBytes(join(home, archive.name));
  rmSync(join(home, archive.name));
  return { name: archive.name, content };
}

/** Helm's message, without a password that is part of a URL. */
function explain(error: unknown, { credential }: Pull, project: string): string {
  const reason = messageOf(error).replace(/\/\/[^/\s]*@/g, '//');
  if (credential?.username) return reason;
  return `${reason}\nUNFLAP_REMOTES_FILE has no credential for it in project "${project}"; add one if the repository needs a login`;
}

function hashOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}
