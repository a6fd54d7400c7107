import { statSync } from 'node:fs';
import { digest } from '../../support/digest.ts';
import { addCached, cacheFolder, readCached } from '../../support/disk-cache.ts';
import { groupBy } from '../../support/group-by.ts';
import { findProgram } from '../program.ts';
import type { Workspace } from '../workspace.ts';
import type { Handler } from './endpoint.ts';

/** `.Capabilities`, as a template sees them. */
interface HelmCapabilities {
  readonly KubeVersion: { readonly Version: string; readonly Major: string; readonly Minor: string };
  readonly APIVersions: readonly string[];
}

const DISCOVERY_API = 'apidiscovery.k8s.io/v2';
const DISCOVERY_TYPE = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';

/**
 * Once Helm 4 talks to a server, it takes its capabilities from there and not from its flags. These answers give it
 * exactly those that the flags would have. Helm 3 never asks.
 */
export function discovery(capabilities: () => Promise<HelmCapabilities>): Handler {
  return async (path) => {
    if (!['/version', '/api', '/apis'].includes(path)) return undefined;
    const { KubeVersion, APIVersions } = await capabilities();
    if (path === '/version') {
      return { body: { gitVersion: KubeVersion.Version, major: KubeVersion.Major, minor: KubeVersion.Minor } };
    }
    const entries = APIVersions.map((text) => entryFor(text, APIVersions)).filter(
      ({ group }) => !group === (path === '/api'),
    );
    const items = [...groupBy(entries, ({ group }) => group)].map(([name, members]) => ({
      metadata: { name },
      versions: [...groupBy(members, ({ version }) => version)].map(([version, served]) => ({
        version,
        resources: served.flatMap(({ kind }) =>
          kind ? [{ resource: kind.toLowerCase(), responseKind: { kind } }] : [],
        ),
      })),
    }));
    return { body: { apiVersion: DISCOVERY_API, kind: 'APIGroupDiscoveryList', items }, type: DISCOVERY_TYPE };
  };
}

/** Reads "v1", "v1/Pod", "apps/v1" and "apps/v1/Deployment". Only a kind starts with a capital letter. */
function entryFor(text: string, all: readonly string[]): { group: string; version: string; kind?: string } {
  const parts = text.split('/');
  const kind = parts.length > 1 && /^[A-Z]/.test(parts.at(-1) ?? '') ? parts.pop() : undefined;
  // A kind must not bring in a version that was not listed. Helm joins the two as a path, so ".." drops the "v1".
  if (kind && !all.includes(parts.join('/'))) return { group: '', version: 'v1', kind: `../${text}` };
  const version = parts.pop() ?? '';
  return { group: parts.join('/'), version, kind };
}

/** Asks Helm itself, once for each Helm and each set of flags. */
export async function helmCapabilities(
  program: string,
  flags: readonly string[],
  workspace: Workspace,
): Promise<HelmCapabilities> {
  const { size, mtimeMs } = statSync(findProgram(program));
  const key = digest(['capabilities', `${size} ${mtimeMs}`, ...flags]);
  const cached = readCached(cacheFolder(), key);
  if (cached) return JSON.parse(cached.toString());
  workspace.write('probe/Chart.yaml', 'apiVersion: v2\nname: probe\nversion: 1.0.0\n');
  workspace.write('probe/templates/probe.yaml', '{{ toJson .Capabilities }}');
  const output = await workspace.run(program, ['template', workspace.path('probe'), ...flags]);
  const json = output.slice(output.indexOf('{'));
  addCached(cacheFolder(), key, json);
  return JSON.parse(json);
}
