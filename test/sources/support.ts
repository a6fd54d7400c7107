import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { afterEach, onTestFinished, vi } from 'vitest';
import type { Parameter } from '../../src/argocd/parameters.ts';
import { readManifests } from '../../src/manifest/read.ts';
import { readRequest } from '../../src/plugin/environment.ts';
import { withRenderer } from '../../src/sources/render.ts';
import { folderWith, outputOf, run } from '../support/run.ts';

export type Files = Record<string, string | Uint8Array>;

export const configMap = (name: string, data: object = {}) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata: ${JSON.stringify(data)}\n`;

export const chartYaml = (name: string, more: object = {}) =>
  JSON.stringify({ apiVersion: 'v2', name, version: '1.0.0', ...more });

export const under = (folder: string, files: Files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

/** A chart that prints its values. */
export const echoChart = (name: string, metadata: object = {}): Files => ({
  'Chart.yaml': chartYaml(name, metadata),
  'templates/echo.yaml': `${configMap('"{{ .Chart.Name }}"').replace('{}', '')}  version: {{ .Chart.Version }}
  values: {{ toJson .Values | quote }}
`,
});

/** One of Argo CD's blocks as the plugin parameter that holds it. */
export const blockParameter = (name: string, block: object): Parameter => ({ name, string: JSON.stringify(block) });

export interface Request {
  files: Files;
  /** Symbolic links, by their path. */
  links?: Record<string, string>;
  /** The app's path among the files. */
  path?: string;
  /** Where the files lie in the Git repository, when Argo CD sends only a part. */
  part?: string;
  parameters?: Parameter[];
  env?: Record<string, string>;
}

/** A value that no render may show. It lies in `../other`, another Application's source. */
export const OTHER_SECRET = 'not-for-this-application';

/** Lays out a request as argocd-cmp-server does, beside another Application's. */
export function unpack({ files, links = {}, path = 'app', part = '', parameters, env }: Request) {
  const id = randomUUID();
  const base = folderWith({
    ...under(`_cmp_server/${id}`, files),
    ...under('_cmp_server/other', {
      ...echoChart('other'),
      'values.yaml': `leak: ${OTHER_SECRET}\n`,
      'secret.yaml': configMap('other', { leak: OTHER_SECRET }),
      'secret.json': JSON.stringify({ const: OTHER_SECRET }),
      'kustomization.yaml': 'resources: [secret.yaml]\n',
    }),
  });
  const root = join(base, '_cmp_server', id);
  mkdirSync(join(root, path), { recursive: true });
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    symlinkSync(target, join(root, name));
  }
  return {
    base,
    root,
    cwd: join(root, path),
    env: {
      ARGOCD_APP_NAME: 'shop',
      ARGOCD_APP_NAMESPACE: 'retail',
      ARGOCD_APP_PROJECT_NAME: 'team-a',
      ARGOCD_APP_REVISION: '0123456789abcdef',
      ARGOCD_APP_SOURCE_REPO_URL: 'https://git.example.com/fleet.git',
      ARGOCD_APP_SOURCE_PATH: join(part, path),
      ARGOCD_APP_PARAMETERS: JSON.stringify(parameters ?? null),
      KUBE_VERSION: '1.33.4',
      KUBE_API_VERSIONS: 'v1,example.com/v1,example.com/v1/Widget',
      ...env,
    },
  };
}

export async function manifestsOf(request: Request | ReturnType<typeof unpack>) {
  const { cwd, env } = 'cwd' in request ? request : unpack(request);
  return withRenderer((await readRequest(cwd, env)).source, (renderer) => renderer.render());
}

/** The objects of a source, before any rule. */
export const objectsOf = async (request: Parameters<typeof manifestsOf>[0]) =>
  // biome-ignore lint/suspicious/noExplicitAny: tests reach into any part of an object
  (await manifestsOf(request)).map(({ object }): any => object);

export const namesOf = async (request: Request) => (await objectsOf(request)).map(({ metadata }) => metadata.name);

/** The objects that a real program prints. */
export const printedBy = async (program: string, args: string[], cwd: string) =>
  readManifests(await outputOf(run(program, args, { cwd }))).map(({ object }) => object);

/** The administrator's file of remotes, for this test. */
export const useRemotes = (remotes: object) =>
  vi.stubEnv('UNFLAP_REMOTES_FILE', join(folderWith({ 'remotes.yaml': JSON.stringify(remotes) }), 'remotes.yaml'));

afterEach(() => {
  vi.unstubAllEnvs();
});

/** A server on loopback for this test. `requests` lists the paths that it was asked for. */
export async function serve(listener: RequestListener) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(String(request.url));
    listener(request, response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

/** Every file below a folder, with its content. */
export const snapshotOf = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [path, entry.isFile() ? readFileSync(path, 'utf8') : undefined];
  });
