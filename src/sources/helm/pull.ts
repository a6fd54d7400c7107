import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { messageOf, UnflapError } from '../../errors.ts';
import { listFolder, readBytes } from '../files.ts';
import type { ChartReference } from '../options.ts';
import { networkEnvironment } from '../program.ts';
import { loadRemotes, shownUrl } from '../remotes.ts';
import type { Credential } from '../remotes-file.ts';
import type { Source } from '../source.ts';
import type { Workspace } from '../workspace.ts';
import { cached } from './cache.ts';

interface Pull extends ChartReference {
  readonly credential: Credential | undefined;
  readonly passCredentials: boolean;
}

const EXACT_VERSION = /^v?\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?$/;

/** A chart's archive, from an HTTP repository or an OCI registry. */
export async function pullChart(
  { repoURL: given, name, version }: ChartReference,
  source: Source,
  workspace: Workspace,
): Promise<Buffer> {
  // Argo CD writes an OCI repository without a scheme.
  const repoURL = (given.includes('://') ? given : `oci://${given}`).replace(/\/+$/, '');
  const what = `chart ${JSON.stringify(name)} from ${shownUrl(repoURL)}`;
  if (!/^(?:https?|oci):\/\/[^/]/.test(repoURL))
    throw new UnflapError('confinement', `${what}: expected an http, https or oci URL`);
  if (!/^\w[\w.-]*(?:\/\w[\w.-]*)*$/.test(name)) throw new UnflapError('parameter', `${what}: not the name of a chart`);

  const remotes = await loadRemotes(source.app.project);
  const url = repoURL.startsWith('oci:') ? `${repoURL}/${name}` : repoURL;
  remotes.check(url, 'the chart repository');
  const passCredentials = source.options.helm?.passCredentials === true;
  const pull = { repoURL, name, version, credential: remotes.credentialFor(url), passCredentials };
  const fetch = (): Promise<Buffer> =>
    runPull(pull, workspace).catch((error) => {
      throw new UnflapError('chart', `cannot pull ${what}: ${messageOf(error).replaceAll(repoURL, shownUrl(repoURL))}`);
    });
  // The credential is part of the key, so a project finds only what it could have pulled itself.
  return EXACT_VERSION.test(version) ? cached(JSON.stringify(pull), fetch) : fetch();
}

/** Passwords go into Helm's own files, since other processes can read a command line. */
async function runPull(
  { repoURL, name, version, credential, passCredentials }: Pull,
  workspace: Workspace,
): Promise<Buffer> {
  const { username, password, caFile, certFile, keyFile, insecure, plainHTTP } = credential ?? {};
  const folder = `pull-${randomUUID()}`;
  const home = workspace.path(folder);
  const env = { ...networkEnvironment(), HELM_CONFIG_HOME: join(home, 'config'), HELM_CACHE_HOME: join(home, 'cache') };
  const helm = (...args: string[]): Promise<string> => workspace.run('helm', args, { env, cwd: home });

  if (repoURL.startsWith('oci:')) {
    const auth = Buffer.from(`${username}:${password}`).toString('base64');
    const auths = password ? { [String(repoURL.split('/')[2])]: { auth } } : {};
    workspace.write(`${folder}/config/registry/config.json`, JSON.stringify({ auths }));
    const flags = {
      'ca-file': caFile,
      'cert-file': certFile,
      'key-file': keyFile,
      'insecure-skip-tls-verify': insecure,
      'plain-http': plainHTTP,
    };
    const args = Object.entries(flags).flatMap(([flag, value]) => (value ? [`--${flag}=${value}`] : []));
    await helm('pull', `${repoURL}/${name}`, `--version=${version}`, ...args);
  } else {
    const entry = {
      name: 'source',
      url: repoURL,
      username,
      password,
      caFile,
      certFile,
      keyFile,
      insecure_skip_tls_verify: insecure,
      pass_credentials_all: passCredentials,
    };
    workspace.write(`${folder}/config/repositories.yaml`, JSON.stringify({ repositories: [entry] }));
    await helm('repo', 'update');
    await helm('pull', `source/${name}`, `--version=${version}`);
  }
  const archive = listFolder(home).find((entry) => entry.isFile());
  if (!archive) throw new UnflapError('chart', 'helm saved no archive');
  return readBytes(join(home, archive.name));
}
