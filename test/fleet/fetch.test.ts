import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { checkouts } from '../../src/fleet/checkouts.ts';
import { inputFetcher } from '../../src/fleet/inputs.ts';
import { refusalOf } from '../../src/migrate/object.ts';
import { render } from '../../src/pipeline/evaluate.ts';
import { serveCharts } from '../sources/chart-server.ts';
import { chartYaml, under } from '../sources/support.ts';
import { type Files, writeFiles } from '../support/files.ts';
import { describeWith, pathWith, toolPath } from '../support/needs.ts';
import { folderWith, outputOf, run } from '../support/run.ts';

const chart = {
  'Chart.yaml': chartYaml('shop', { version: '1.2.0' }),
  'templates/map.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Values.name | default "plain" }}\n',
};

async function repositoryWith(...versions: Files[]) {
  const cwd = folderWith();
  const env = { GIT_CONFIG_GLOBAL: '/dev/null' };
  const git = (...args: string[]) =>
    outputOf(run(toolPath('git'), ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], { cwd, env }));
  await git('init', '--initial-branch', 'main');
  for (const [index, files] of versions.entries()) {
    writeFiles(cwd, files);
    await git('add', '--all');
    await git('commit', '--message', 'Change');
    await git('tag', '--annotate', '--message', 'Release', `v${index + 1}.0.0`);
  }
  return { url: pathToFileURL(cwd).href, git };
}

const applicationOf = (...sources: object[]) => ({
  ...{ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name: 'shop' } },
  spec: { sources },
});

describeWith(['git', 'helm3'], "fetching with the user's own Git and Helm", () => {
  let home: string;
  beforeEach(() => {
    home = folderWith({ '.gitconfig': '[core]\nautocrlf = true\n' });
    for (const name of ['HOME', 'XDG_CONFIG_HOME', 'XDG_CACHE_HOME']) vi.stubEnv(name, home);
    vi.stubEnv('PATH', pathWith('git', 'helm3'));
  });
  afterEach(() => void vi.unstubAllEnvs());
  let repository: Awaited<ReturnType<typeof repositoryWith>>;
  beforeAll(async () => {
    repository = await repositoryWith({ file: 'one\n' }, { file: 'two\n' });
  });

  async function namesOf(application: object, fetch = inputFetcher(folderWith())) {
    const [input] = await fetch(application as never, {});
    return (await render(input, {})).manifests.map(({ object }) => object.metadata.name);
  }

  test('takes each kind of revision that Argo CD does, and fetches a commit once', async () => {
    const checkOut = checkouts(folderWith());
    const first = (await repository.git('rev-parse', 'HEAD~')).trim();
    const expected = {
      '': 'two',
      main: 'two',
      'v1.0.0': 'one',
      '1.*': 'one',
      '>=1.0.0': 'two',
      [first]: 'one',
      [first.slice(0, 8)]: 'one',
    };
    for (const [revision, text] of Object.entries(expected)) {
      const { root } = await checkOut(repository.url, revision);
      expect(readFileSync(join(root, 'file'), 'utf8'), revision).toBe(`${text}\n`);
    }
    expect(await checkOut(`${repository.url}/`, 'main')).toBe(await checkOut(repository.url, 'HEAD'));
  });

  test('takes no URL or revision for a flag', async () => {
    const [checkOut, marker] = [checkouts(folderWith()), join(home, 'ran')];
    const flag = `--upload-pack=touch ${marker}`;
    await expect(checkOut(repository.url, flag)).rejects.toThrow('has no branch or tag');
    for (const revision of ['main', 'a'.repeat(40)])
      await expect(checkOut(flag, revision)).rejects.toThrow('cannot fetch');
    expect(existsSync(marker)).toBe(false);
  });

  test("follows the user's Git configuration", async () => {
    writeFiles(home, { '.gitconfig': `[url "${repository.url}"]\ninsteadOf = mirror:shop\n` });
    expect((await checkouts(folderWith())('mirror:shop', 'main')).commit).toBe(
      (await repository.git('rev-parse', 'HEAD')).trim(),
    );
  });

  test('pulls a private chart once, with the login of "helm repo add"', async () => {
    const { http, requests } = await serveCharts([chart], 'secret');
    const application = applicationOf({ repoURL: http, chart: 'shop', targetRevision: '1.*' });
    await expect(namesOf(application)).rejects.toThrow('401');
    const env = { HOME: home, XDG_CONFIG_HOME: home, XDG_CACHE_HOME: home };
    await outputOf(
      run(toolPath('helm3'), ['repo', 'add', 'mine', http, '--username=reader', '--password=secret'], { env }),
    );
    const [fetch, before] = [inputFetcher(folderWith()), requests.length];
    expect(await Promise.all([namesOf(application, fetch), namesOf(application, fetch)])).toEqual([
      ['plain'],
      ['plain'],
    ]);
    expect(requests.length - before).toBe(2);
  });

  test('renders a native chart whose values are in a second repository, which migrate refuses', async () => {
    const [charts, values] = [
      await repositoryWith(under('shop', chart)),
      await repositoryWith({ 'prod.yaml': 'name: lent' }),
    ];
    const application = applicationOf(
      { repoURL: charts.url, path: 'shop', helm: { valueFiles: ['$values/prod.yaml'] } },
      { repoURL: values.url, ref: 'values' },
    );
    expect(await namesOf(application)).toEqual(['lent']);
    expect(refusalOf(application as never, undefined)).toMatch(/^\$values is in a second repository/);
  });
});
