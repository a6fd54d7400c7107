import { createHash } from 'node:crypto';
import { create } from 'tar';
import { folderWith } from '../support/run.ts';
import { type Files, serve, under } from './support.ts';

export const pack = (files: Files, folder = 'chart'): Buffer =>
  create({ cwd: folderWith(under(folder, files)), gzip: true, sync: true }, [folder]).read() as Buffer;

const digestOf = (content: string | Buffer) => `sha256:${createHash('sha256').update(content).digest('hex')}`;
const descriptor = (mediaType: string, content: string | Buffer) => ({
  mediaType,
  digest: digestOf(content),
  size: Buffer.byteLength(content),
});
const OCI_MANIFEST = 'application/vnd.oci.image.manifest.v1+json';

/** Serves charts both as a Helm repository at `/charts` and as an OCI registry at `/v2/charts`. */
export async function serveCharts(charts: Files[], password?: string) {
  const routes = new Map<string, string | Buffer>([['/v2/', '{}']]);
  const entries: Record<string, { version: string }[]> = {};
  for (const files of charts) {
    const config = String(files['Chart.yaml']);
    const metadata = JSON.parse(config);
    const { name, version } = metadata;
    const archive = pack(files, name);
    entries[name] = [...(entries[name] ?? []), { ...metadata, urls: [`${name}-${version}.tgz`] }];
    routes.set(`/charts/${name}-${version}.tgz`, archive);

    const manifest = JSON.stringify({
      schemaVersion: 2,
      mediaType: OCI_MANIFEST,
      config: descriptor('application/vnd.cncf.helm.config.v1+json', config),
      layers: [descriptor('application/vnd.cncf.helm.chart.content.v1.tar+gzip', archive)],
    });
    for (const blob of [config, archive]) routes.set(`/v2/charts/${name}/blobs/${digestOf(blob)}`, blob);
    for (const tag of [version, digestOf(manifest)]) routes.set(`/v2/charts/${name}/manifests/${tag}`, manifest);
    routes.set(`/v2/charts/${name}/tags/list`, JSON.stringify({ tags: entries[name].map((entry) => entry.version) }));
  }
  routes.set('/charts/index.yaml', JSON.stringify({ apiVersion: 'v1', entries }));

  const { url, requests } = await serve((request, response) => {
    const body = routes.get(String(request.url));
    if (password && request.headers.authorization !== `Basic ${btoa(`reader:${password}`)}`) {
      response.writeHead(401, { 'www-authenticate': 'Basic realm="charts"' }).end();
    } else if (body === undefined) response.writeHead(404).end();
    else {
      const type = request.url?.includes('/manifests/') ? OCI_MANIFEST : 'application/octet-stream';
      const headers = { 'content-length': Buffer.byteLength(body), 'docker-content-digest': digestOf(body) };
      response.writeHead(200, { 'content-type': type, ...headers }).end(body);
    }
  });
  return { http: `${url}/charts`, oci: `${url.replace('http', 'oci')}/charts`, requests };
}
