import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { describeWith, pathWith, toolPath } from '../support/needs.ts';
import { folderWith, outputOf, run } from '../support/run.ts';
import { pack, serveCharts } from './chart-server.ts';
import {
  blockParameter,
  echoChart,
  objectsOf,
  printedBy,
  type Request,
  serve,
  snapshotOf,
  under,
  unpack,
  useRemotes,
} from './support.ts';

const charts = [
  { ...echoChart('cache'), 'values-large.yaml': 'size: large\n' },
  echoChart('cache', { version: '1.1.0' }),
];

const pulling = (repoURL: string, version = '1.0.0', more: Partial<Request> = {}): Request => ({
  files: { 'app/values.yaml': 'from: git\n' },
  ...more,
  parameters: [{ name: 'chart', map: { repoURL, name: 'cache', version } }, ...(more.parameters ?? [])],
});

const dependingOn = (dependencies: object[], files = {}): Request => ({
  files: { ...under('app', echoChart('shop', { dependencies })), ...files },
});

const versionsOf = async (request: Request) =>
  (await objectsOf(request)).map(({ metadata, data }) => `${metadata.name} ${data.version}`);

for (const helm of ['helm3', 'helm4'] as const) {
  describeWith([helm], `pulling with ${helm}`, () => {
    beforeEach(() => {
      vi.stubEnv('PATH', pathWith(helm));
      vi.stubEnv('UNFLAP_CACHE_DIR', folderWith());
    });

    test('the chart parameter renders an upstream chart with values from Git and from the chart', async () => {
      const { http } = await serveCharts(charts);
      const parameters = [{ name: 'values-files', array: ['/app/values.yaml', '$chart/values-large.yaml'] }];
      const [{ data }] = await objectsOf(pulling(http, '1.0.0', { parameters }));
      expect(data).toEqual({ version: '1.0.0', values: '{"from":"git","size":"large"}' });
    });

    test.each(['http', 'oci'] as const)('over %s an exact version is cached, and a range is not', async (protocol) => {
      const server = await serveCharts(charts);
      useRemotes({ credentials: [{ url: server.oci, plainHTTP: true }] });
      const url = server[protocol].replace('oci://', '');
      for (const [version, found, asksAgain] of [
        ['1.0.0', '1.0.0', false],
        ['1.x', '1.1.0', true],
      ] as const) {
        expect(await versionsOf(pulling(url, version))).toEqual([`cache ${found}`]);
        server.requests.length = 0;
        expect(await versionsOf(pulling(url, version))).toEqual([`cache ${found}`]);
        expect(server.requests.length > 0).toBe(asksAgain);
      }
    });

    test.each(['http', 'oci'] as const)(
      'over %s a password serves its projects only, cached or not',
      async (protocol) => {
        const server = await serveCharts(charts, 'hush');
        const url = server[protocol];
        const credential = { url, username: 'reader', password: 'hush', projects: ['team-*'], plainHTTP: true };
        useRemotes({ credentials: [{ url: url.replace('/charts', ''), plainHTTP: true }, credential] });
        const dependent = dependingOn([{ name: 'cache', version: '1.0.0', repository: url }]);

        expect(await versionsOf(pulling(url))).toEqual(['cache 1.0.0']);
        expect(await versionsOf(dependent)).toEqual(['cache 1.0.0', 'shop 1.0.0']);
        for (const request of [pulling(url), dependent]) {
          await expect(objectsOf({ ...request, env: { ARGOCD_APP_PROJECT_NAME: 'guests' } })).rejects.toThrow(
            /^cannot pull chart "cache" from .*(401|credential).*no credential for it in project "guests"/s,
          );
        }
      },
    );

    test('passCredentials decides whether the password follows an archive to another host', async () => {
      const other = await serveCharts(charts, 'hush');
      const entry = { apiVersion: 'v2', name: 'cache', version: '1.0.0', urls: [`${other.http}/cache-1.0.0.tgz`] };
      const { url } = await serve((_, response) =>
        response.end(JSON.stringify({ apiVersion: 'v1', entries: { cache: [entry] } })),
      );
      useRemotes({ credentials: [{ url, username: 'reader', password: 'hush' }] });
      const parameters = [blockParameter('helm', { passCredentials: true })];
      expect(await versionsOf(pulling(url, '1.0.0', { parameters }))).toEqual(['cache 1.0.0']);
      await expect(objectsOf(pulling(url))).rejects.toThrow('401');
    });

    test('unvendored dependencies give what helm dependency build gives, and no file changes', async () => {
      const { http } = await serveCharts(charts);
      const dependencies = [
        { name: 'cache', version: '~1.0', repository: http, alias: 'first' },
        { name: 'cache', version: '^1.1.0', repository: http, alias: 'second' },
        { name: 'local', version: '>=1.0.0, <2.0.0', repository: 'file://../local' },
      ];
      const request = unpack(
        dependingOn(dependencies.toReversed(), {
          ...under('local', echoChart('local')),
          'app/.helmignore': 'values.yaml\ntemplates/[a-c]*\n',
          'app/templates/backup.yaml': '{{ fail "hidden" }}',
          'local/values.yaml': 'from: local\n',
          'app/charts/cache-0.1.0.tgz': pack(echoChart('cache', { version: '0.1.0' })),
        }),
      );
      const before = snapshotOf(request.root);
      const ours = await objectsOf(request);
      expect(snapshotOf(request.root)).toEqual(before);

      await outputOf(run(toolPath(helm), ['dependency', 'build'], { cwd: request.cwd, env: { HOME: folderWith() } }));
      expect(ours).toEqual(await printedBy(toolPath(helm), ['template', '.'], request.cwd));
      expect(ours).toHaveLength(4);
    });
  });
}

describeWith(['helm3'], 'dependencies', () => {
  beforeEach(() => {
    vi.stubEnv('PATH', pathWith('helm3'));
    vi.stubEnv('UNFLAP_CACHE_DIR', folderWith());
  });

  test('Chart.lock pins a range, and must agree with it', async () => {
    const { http: repository } = await serveCharts(charts);
    const lock = {
      'app/Chart.lock': JSON.stringify({ dependencies: [{ name: 'cache', version: '1.0.0', repository }] }),
    };
    expect(await versionsOf(dependingOn([{ name: 'cache', version: '1.x', repository }], lock))).toContain(
      'cache 1.0.0',
    );
    await expect(objectsOf(dependingOn([{ name: 'cache', version: '1.1.0', repository }], lock))).rejects.toThrow(
      'Chart.lock: is out of sync with the dependency "cache"',
    );
  });

  test.each(['cache-1.0.0.tgz', 'renamed.tgz'])('one that is vendored as %s is not pulled', async (file) => {
    const { http: repository, requests } = await serveCharts(charts);
    const request = dependingOn([{ name: 'cache', version: '1.x', repository }], {
      [`app/charts/${file}`]: pack(echoChart('cache')),
    });
    expect(await versionsOf(request)).toEqual(['cache 1.0.0', 'shop 1.0.0']);
    expect(requests).toEqual([]);
  });

  test("a repository's name is looked up among the project's credentials", async () => {
    const { http } = await serveCharts(charts);
    const request = dependingOn([{ name: 'cache', version: '1.0.0', repository: '@stable' }]);
    await expect(objectsOf(request)).rejects.toThrow('no credential of project "team-a"');
    useRemotes({ credentials: [{ name: 'stable', url: http }] });
    expect(await versionsOf(request)).toContain('cache 1.0.0');
  });

  test('the allow-list holds for a chart that is already cached', async () => {
    const { http } = await serveCharts(charts);
    useRemotes({ allow: [{ url: http, projects: ['team-a'] }] });
    await objectsOf(pulling(http));
    await expect(objectsOf(pulling(http, '1.0.0', { env: { ARGOCD_APP_PROJECT_NAME: 'guests' } }))).rejects.toThrow(
      `the chart repository ${http} is not on the allow-list of project "guests"`,
    );
  });

  test('a cache that cannot be written costs only time', async () => {
    const { http } = await serveCharts(charts);
    vi.stubEnv('UNFLAP_CACHE_DIR', join(folderWith({ file: '' }), 'file', 'cache'));
    expect(await versionsOf(pulling(http))).toEqual(['cache 1.0.0']);
  });
});
