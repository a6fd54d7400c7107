import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { KubeConfig } from '@kubernetes/client-node';
import { messageOf, UnflapError } from '../support/errors.ts';
import { readText, statOf } from '../support/files.ts';
import { unknownName } from '../support/suggest.ts';
import { clientFor, type KubernetesClient } from './client.ts';

/** Short, because a user is waiting at a terminal. */
const RETRY_MS = 5000;

export interface KubeContext {
  readonly name: string;
  /** The URL of its API server. */
  readonly server: string;
  readonly namespace: string | undefined;
}

export interface Kubeconfig {
  readonly contexts: readonly KubeContext[];
  /** The named context, or else the current one. */
  context(name?: string): KubeContext;
  /** Reuse the client: it keeps its connections and the credentials from an exec plugin. */
  client(context?: string): KubernetesClient;
}

/** The files in `KUBECONFIG`, or `~/.kube/config`. The library takes a third of a second to load, so only this loads it. */
export async function loadKubeconfig(env: NodeJS.ProcessEnv = process.env): Promise<Kubeconfig> {
  const [{ KubeConfig }, { getProxyForUrl }] = await Promise.all([
    import('@kubernetes/client-node'),
    import('proxy-from-env'),
  ]);
  const files = (env.KUBECONFIG || join(env.HOME || homedir(), '.kube', 'config')).split(delimiter).filter(Boolean);
  // The library's own merge lets the last file choose the context. With kubectl, the first to set anything wins.
  const configs = files.filter((file) => statOf(file)?.size).map((file) => readInto(new KubeConfig(), file));
  if (configs.length === 0) throw new UnflapError('cluster', `there is no kubeconfig at ${files.join(' or ')}`);
  const clusters = firstOfEachName(configs.flatMap((config) => config.clusters));
  const users = firstOfEachName(configs.flatMap((config) => config.users));
  const entries = firstOfEachName(configs.flatMap((config) => config.contexts));
  const contexts = entries.map(({ name, cluster, namespace }) => ({
    name,
    namespace,
    server: clusters.find((each) => each.name === cluster)?.server ?? '',
  }));

  function context(name = configs.map((config) => config.currentContext).find(Boolean)): KubeContext {
    if (!name) throw new UnflapError('cluster', 'the kubeconfig has no current context; name one with --context');
    const found = contexts.find((each) => each.name === name);
    if (found) return found;
    const known = contexts.map((each) => each.name);
    throw new UnflapError('cluster', unknownName('context', name, known));
  }

  function client(wanted?: string): KubernetesClient {
    const { name, server } = context(wanted);
    if (!server.startsWith('https://') || !URL.canParse(server)) {
      throw new UnflapError('cluster', `context "${name}" of the kubeconfig names no https server`);
    }
    const config = new KubeConfig();
    config.loadFromOptions({
      clusters: clusters.map((each) => ({ ...each, proxyUrl: each.proxyUrl || getProxyForUrl(each.server) })),
      users,
      contexts: entries,
      currentContext: name,
    });
    let access: Promise<RequestOptions> | undefined;
    const connection = (wereRefused: boolean): Promise<RequestOptions> => {
      if (!access || wereRefused) access = logIn(config);
      return access;
    };
    return clientFor({ server, retryMs: RETRY_MS, connection });
  }

  return { contexts, context, client };
}

function readInto(config: KubeConfig, file: string): KubeConfig {
  const text = readText(file);
  try {
    config.loadFromString(text, { onInvalidEntry: 'filter' });
  } catch {
    // The parser's message quotes the file, which holds keys.
    throw new UnflapError('cluster', 'this is not a valid kubeconfig', { file });
  }
  config.makePathsAbsolute(dirname(resolve(file)));
  return config;
}

function firstOfEachName<Entry extends { name: string }>(entries: readonly Entry[]): Entry[] {
  return entries.filter(({ name }, index) => entries.findIndex((each) => each.name === name) === index);
}

async function logIn(config: KubeConfig): Promise<RequestOptions> {
  const options: RequestOptions = {};
  try {
    await config.applyToHTTPSOptions(options);
  } catch (error) {
    throw new UnflapError('cluster', `cannot log in to context "${config.currentContext}": ${messageOf(error).trim()}`);
  }
  // The library has no setting for it.
  Object.assign(options.agent ?? {}, { keepAlive: true });
  return options;
}
