import { randomUUID } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Manifest } from '../../manifest/value.ts';
import { readText } from '../../support/files.ts';
import { documentsOf, readAny, WITHOUT_CRDS } from '../sampling/output.ts';
import { type Endpoint, type Holder, withEndpoint } from './endpoint.ts';
import type { Scene } from './round.ts';

const BUILT_IN_API = /^[^.]*$|\.k8s\.io\//;

/** The objects that can change, when the chart's lookups find these holders. */
export function renderWithLookups(
  { helm, plain, isUpgrade }: Scene,
  holders: readonly Holder[],
): Promise<Pick<Endpoint, 'wasAskedFor'> & { manifests: Manifest[] }> {
  // Without a server, Helm adds the built-in APIs by itself.
  const builtIn = plain.manifests
    .map(({ object }) => object.apiVersion)
    .filter((version) => BUILT_IN_API.test(version));
  const capabilities = { kubeVersion: helm.kubeVersion, apiVersions: [...helm.apiVersions, ...builtIn] };
  return withEndpoint(holders, capabilities, async ({ url, wasAskedFor }) => {
    const folder = `lookups-${randomUUID()}`;
    const kubeconfig = helm.workspace.write(`${folder}/kubeconfig`, kubeconfigFor(url));
    const output = helm.workspace.path(folder, 'output');
    await helm.template({
      chart: plain.chart,
      args: [
        WITHOUT_CRDS,
        '--dry-run=server',
        `--is-upgrade=${isUpgrade}`,
        `--kubeconfig=${kubeconfig}`,
        // What Helm 4 writes to a folder it does not check against the server, which knows none of these kinds.
        `--output-dir=${join(output, 'chart')}`,
        '--disable-openapi-validation',
        '--qps=10000',
        '--burst-limit=10000',
      ],
    });
    const changed = documentsOf(readFilesIn(output)).filter(
      (document) => !plain.steadyDocuments.has(document.trimEnd()),
    );
    return { manifests: readAny(helm, changed.join('')), wasAskedFor };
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
