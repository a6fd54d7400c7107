import { existsSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as v from 'valibot';
import { validate } from '../manifest/validate.ts';
import { parseYaml } from '../manifest/yaml.ts';
import { digest } from '../support/digest.ts';
import { UnflapError } from '../support/errors.ts';
import { readText } from '../support/files.ts';
import { MEBIBYTE } from '../support/limits.ts';
import { realPath } from '../support/paths.ts';
import { timeoutSeconds } from '../support/timeout.ts';

/** The defaults of argocd-cmp-server. */
const CONFIG_FOLDER = '/home/argocd/cmp-server/config';
const SOCKET_FOLDER = '/home/argocd/cmp-server/plugins';

const pluginSchema = v.object({
  metadata: v.object({ name: v.string() }),
  spec: v.object({
    version: v.optional(v.string()),
    provideGitCreds: v.optional(v.boolean(), false),
    parameters: v.optional(v.object({ static: v.optional(v.array(v.looseObject({ name: v.string() }))) })),
  }),
});

export interface Limits {
  readonly renders: number;
  readonly renderBytes: number;
  readonly renderSeconds: number;
  readonly sourceBytes: number;
  readonly cacheBytes: number;
}

export interface SidecarSettings {
  readonly socket: string;
  /** Holds the requests under way. It is emptied at the start. */
  readonly workFolder: string;
  readonly metricsAddress: { readonly host: string; readonly port: number } | undefined;
  readonly provideGitCreds: boolean;
  readonly parameters: readonly object[];
  readonly limits: Limits;
}

export function readSettings(configFolder: string | undefined, env: NodeJS.ProcessEnv): SidecarSettings {
  const file = configFolder ? join(configFolder, 'plugin.yaml') : defaultPluginFile();
  const { metadata, spec } = validate(pluginSchema, parseYaml(readText(file), { file }) ?? {}, 'config', file);
  const name = [metadata.name, spec.version].filter(Boolean).join('-');
  const socket = resolve(env.ARGOCD_PLUGINSOCKFILEPATH || SOCKET_FOLDER, `${name}.sock`);

  function wholeNumber(variable: string, byDefault: number, least = 1): number {
    const text = env[variable] || String(byDefault);
    if (/^\d{1,7}$/.test(text) && Number(text) >= least) return Number(text);
    throw new UnflapError('config', `${variable} must be a whole number, at least ${least}`);
  }

  return {
    socket,
    workFolder: join(realPath(env.ARGOCD_CMP_WORKDIR || tmpdir()), `unflap-sidecar-${digest([socket]).slice(0, 8)}`),
    metricsAddress: env.UNFLAP_METRICS_ADDRESS ? addressOf(env.UNFLAP_METRICS_ADDRESS) : undefined,
    provideGitCreds: spec.provideGitCreds,
    parameters: spec.parameters?.static ?? [],
    limits: {
      renders: wholeNumber('UNFLAP_MAX_RENDERS', Math.min(Math.max(availableParallelism(), 2), 4)),
      renderBytes: wholeNumber('UNFLAP_MAX_RENDER_MIB', 1024, 128) * MEBIBYTE,
      renderSeconds: timeoutSeconds(),
      sourceBytes: wholeNumber('UNFLAP_MAX_SOURCE_MIB', 2048) * MEBIBYTE,
      cacheBytes: wholeNumber('UNFLAP_MAX_CACHE_MIB', 64, 0) * MEBIBYTE,
    },
  };
}

function defaultPluginFile(): string {
  const mounted = join(CONFIG_FOLDER, 'plugin.yaml');
  return existsSync(mounted) ? mounted : fileURLToPath(new URL('../../plugin.yaml', import.meta.url));
}

function addressOf(text: string): { host: string; port: number } {
  const [, ipv6, name, port] = /^(?:\[(.+)\]|([^:]*)):(\d+)$/.exec(text) ?? [];
  if (Number(port) <= 65535) return { host: ipv6 ?? name ?? '', port: Number(port) };
  throw new UnflapError('config', 'UNFLAP_METRICS_ADDRESS must be HOST:PORT, or :PORT for every address');
}
