import { randomUUID } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../files.ts';
import type { Manifest } from '../../manifest/value.ts';
import type { HelmRender } from '../../sources/helm/prepare.ts';
import { type Comparison, readAny, WITHOUT_CRDS } from '../sample.ts';
import { type Endpoint, type Holder, withEndpoint } from './endpoint.ts';

const BUILT_IN_API = /^[^.]*$|\.k8s\.io\//;

/** The chart's objects when its lookups find these holders. */
export function renderWithLookups(
  helm: HelmRender,
  { manifests: plain, chart }: Comparison,
  holders: readonly Holder[],
): Promise<Pick<Endpoint, 'wasAskedFor'> & { manifests: Manifest[] }> {
  // Without a server, Helm adds the built-in APIs by itself.
  const builtIn = plain.map(({ object }) => object.apiVersion).filter((version) => BUILT_IN_API.test(version));
  const capabilities = { kubeVersion: helm.kubeVersion, apiVersions: [...helm.apiVersions, ...builtIn] };
  return withEndpoint(holders, capabilities, async ({ url, wasAskedFor }) => {
    const folder = `lookups-${randomUUID()}`;
    const kubeconfig = helm.workspace.write(`${folder}/kubeconfig`, kubeconfigFor(url));
    const output = helm.workspace.path(folder, 'output');
    await helm.template({
      chart,
      args: [
        WITHOUT_CRDS,
        '--dry-run=server',
        `--kubeconfig=${kubeconfig}`,
        // What Helm 4 writes to a folder it does not check against the server, which knows none of these kinds.
        `--output-dir=${join(output, 'chart')}`,
        '--disable-openapi-validation',
        '--qps=10000',
        '--burst-limit=10000',
      ],
    });
    return { manifests: readAny(helm, readFilesIn(output)), wasAskedFor };
  });
}

function kubeconfigFor(server: string): string {
  return JSON.stringify({
    'current-context': 'unflap',
    contexts: [{ name: 'unflap', context: { cluster: 'unflap' } }],
    clusters: [{ name: 'unflap', cluster: { server } }],
  });
}

function readFilesIn(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? readText(path, 'the output of helm') : '';
  return readdirSync(path)
    .map((name) => readFilesIn(join(path, name)))
    .join('');
}
