import { execFileSync } from 'node:child_process';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { serviceAccountEnv } from '../kubernetes/account.ts';
import { holder, suggested, withoutLookup } from '../memory/support.ts';
import { pathWith } from '../support/needs.ts';
import { folderWith, outputOf, unflap } from '../support/run.ts';
import {
  type Application,
  application,
  givenApplication,
  type Json,
  manifestOf,
  onPlugin,
} from './fixture/application.ts';
import type { ArgoCd } from './fixture/argo-cd.ts';
import { givenRepository, type Repository } from './fixture/repository.ts';
import { describeInArgoCd } from './fixture/suites.ts';

const APPLICATIONS = '/apis/argoproj.io/v1alpha1/namespaces/argocd/applications';
const deployment = withoutLookup['templates/deployment.yaml']
  .replace('  template:\n    metadata:', '  selector: { matchLabels: { app: web } }\n$&\n      labels: { app: web }')
  .replace('- name: web', '$&\n          image: web:1');
const chart = {
  'Chart.yaml': 'apiVersion: v2\nname: store\nversion: 1.0.0\n',
  ...withoutLookup,
  'templates/deployment.yaml': deployment,
};
const token = (more = '') => ({
  'templates/token.yaml': `{{ $token := randAlpha 20 }}\n${holder('Secret', 'token', 'stringData: { token: {{ $token }} }')}---\n${more}`,
});
const printing = (variable: string) => holder('ConfigMap', 'leak', `data: { text: {{ ${variable} }} }`);

const state = (argo: ArgoCd, args: string[], input?: string) =>
  unflap(['state', ...args], { input, env: { KUBECONFIG: argo.cluster.kubeconfig } });
const secretOf = async (argo: ArgoCd, namespace: string, name = 'db') =>
  (await argo.cluster.call('GET', `/api/v1/namespaces/${namespace}/secrets/${name}`)).data;
const errorOf = async (app: Application) =>
  (await app.refresh('hard')).conditions?.map(({ message }: Json) => message).join() ?? '';

/** Commits to a branch that nothing tracks, and has Argo CD render it. */
async function preview(app: Application, repository: Repository, files: Record<string, string>) {
  const git = (...args: string[]) => execFileSync('git', args, { cwd: repository.folder, stdio: 'ignore' });
  git('checkout', '-B', 'proposal', 'main');
  await repository.commit(files);
  git('checkout', 'main');
  await app.refresh();
  const revision = execFileSync('git', ['rev-parse', 'proposal'], { cwd: repository.folder, encoding: 'utf8' }).trim();
  return {
    revision,
    rendering: app
      .request('GET', `/manifests?revision=${revision}`)
      .then(({ manifests }: Json) => manifests.map((text: string) => JSON.parse(text))),
  };
}

describeInArgoCd('generated values in Argo CD', (argo) => {
  async function givenRunning(name: string, fields: object = onPlugin) {
    const repository = await givenRepository(argo(), chart);
    const app = await givenApplication(argo(), { name, source: repository.source('.', fields) });
    await app.sync();
    return { repository, app, data: await secretOf(argo(), name) };
  }

  test.concurrent('a switch needs an import, and then no sync; edits, a rollback and a preview change no password', async () => {
    const { repository, app, data } = await givenRunning('switched', {});
    await app.refresh();
    await app.patch({ spec: { source: onPlugin } });
    expect(await errorOf(app)).toMatch(/has already deployed Secret db.*unflap adopt switched/s);

    const live = await outputOf(argo().cluster.kubectl(['get', 'secret,deployment', '-n', 'switched', '-o', 'yaml']));
    const identity = ['switched', '-n', 'switched', '--chart', 'store', '--release', 'switched'];
    const report = await outputOf(
      state(argo(), ['import', ...identity, '--project', 'default', '--repo', repository.url], live),
    );
    expect(report).toContain('the Secrets in namespace unflap-state of https://127.0.0.1');
    expect((await app.refresh('hard')).sync.status).toBe('Synced');

    await repository.commit({ 'values.yaml': 'replicas: 2' });
    await app.refresh();
    await app.sync();
    const leak = await preview(app, repository, {
      'templates/secret.yaml': `{{ $conf := include "conf" . }}\n${holder('Secret', 'db', 'data:\n  app.conf: {{ b64enc $conf }}')}---\n${printing('quote $conf')}`,
    });
    await expect(leak.rendering).rejects.toThrow('ConfigMap leak data.text: this would show a value');
    const [first] = (await app.get()).status.history;
    await app.sync({ revision: first.revision });

    expect(await secretOf(argo(), 'switched')).toEqual(data);
    const web = await argo().cluster.call('GET', '/apis/apps/v1/namespaces/switched/deployments/web');
    expect(web.spec.replicas).toBe(1);
  });

  test.concurrent('a lost record fails the render, until Git says that new values are fine', async () => {
    const { repository, app } = await givenRunning('lost');
    await app.refresh();
    const { items } = await argo().cluster.call('GET', '/api/v1/namespaces/unflap-state/secrets');
    const isOwn = ({ data }: Json) =>
      gunzipSync(Buffer.from(data.state, 'base64').subarray('unflap state 2\n'.length)).includes('"app":"lost"');
    const record = items.filter(({ metadata }: Json) => metadata.name.startsWith('records.')).find(isOwn);
    await argo().cluster.call('DELETE', `/api/v1/namespaces/unflap-state/secrets/${record.metadata.name}`);
    expect(await errorOf(app)).toContain('unflap remembers no value for it');

    await repository.commit({ '.unflap.yaml': 'generated: { allowNew: true }' });
    expect(await errorOf(app)).toBe('');
  });

  test.concurrent('"state forget" is meant, so the next render makes new values', async () => {
    const { app, data } = await givenRunning('forgotten');
    await outputOf(state(argo(), ['forget', 'forgotten']));
    expect(await errorOf(app)).toBe('');
    await app.sync();
    expect(await secretOf(argo(), 'forgotten')).not.toEqual(data);
  });

  test.concurrent('a renamed Application fails, until Git says what it was', async () => {
    const { repository, data } = await givenRunning('old-name');
    await argo().cluster.call('DELETE', `${APPLICATIONS}/old-name`);
    const spec = { destination: { server: 'https://kubernetes.default.svc', namespace: 'old-name' } };
    await argo().cluster.call(
      'POST',
      APPLICATIONS,
      manifestOf({ name: 'new-name', source: repository.source('.', onPlugin), spec }),
    );
    const app = application(argo(), 'new-name');
    const message = await errorOf(app);
    expect(message).toContain('Secret db in this cluster holds generated values of Application "old-name"');
    expect(suggested(message, 'move')).toEqual(expect.arrayContaining(['old-name', '--to-app', 'new-name']));

    await repository.commit({ '.unflap.yaml': 'generated: { renamedFrom: old-name }' });
    await app.refresh('hard');
    await app.sync();
    expect(await errorOf(app)).toBe('');
    expect(await secretOf(argo(), 'old-name')).toEqual(data);
  });

  test.concurrent('an Application keeps its values in another project and repository', async () => {
    const { app } = await givenRunning('relocated');
    const { spec } = await argo().cluster.call(
      'GET',
      '/apis/argoproj.io/v1alpha1/namespaces/argocd/appprojects/default',
    );
    const project = { apiVersion: 'argoproj.io/v1alpha1', kind: 'AppProject', metadata: { name: 'relocated' }, spec };
    await argo().cluster.call('POST', '/apis/argoproj.io/v1alpha1/namespaces/argocd/appprojects', project);
    await app.patch({
      spec: { project: 'relocated', source: { repoURL: (await givenRepository(argo(), chart)).url } },
    });
    await app.until(
      'to be Synced in its new project',
      async () => (await app.refresh('hard')).sync.status === 'Synced',
    );
  });

  test.concurrent('two sources with one chart name each keep theirs', async () => {
    const repositories = await Promise.all(
      [chart, { 'Chart.yaml': chart['Chart.yaml'], ...token() }].map((files) => givenRepository(argo(), files)),
    );
    const app = await givenApplication(argo(), {
      name: 'two-charts',
      source: repositories.map(({ source }) => source('.', onPlugin)),
    });
    await app.sync();
    await Promise.all(repositories.map(({ commit }) => commit({ 'values.yaml': 'unused: edit' })));
    await app.currentStatus();
    expect((await app.refresh('hard')).sync.status).toBe('Synced');
  });

  test.concurrent('a preview plants no value, and one that is synced keeps its own', async () => {
    const { repository, app } = await givenRunning('planted');
    const objects = await (await preview(app, repository, token(printing('$token')))).rendering;
    const known = objects.find(({ kind }: Json) => kind === 'ConfigMap').data.text;

    const honest = await preview(app, repository, token());
    await honest.rendering;
    await app.sync({ revision: honest.revision });
    const synced = await secretOf(argo(), 'planted', 'token');
    expect(atob(synced.token)).toMatch(new RegExp(`^(?!${known})\\w{20}$`));

    await repository.commit({
      'templates/token.yaml': holder('Secret', 'token', 'stringData:\n  token: {{ randAlphaNum 30 }}'),
    });
    await app.refresh('hard');
    await app.sync();
    expect(await secretOf(argo(), 'planted', 'token')).toEqual(synced);
  });

  test.concurrent("another team's Application of the same name is validated without the values, and without an error", async () => {
    const { data } = await givenRunning('namesake');
    const env = {
      ...(await serviceAccountEnv(argo().cluster, 'argocd', 'argocd-repo-server')),
      ...{
        PATH: pathWith('helm3'),
        ARGOCD_APP_NAME: 'namesake',
        ARGOCD_APP_NAMESPACE: 'namesake',
        ARGOCD_APP_SOURCE_PATH: '.',
      },
      ...{ ARGOCD_APP_PROJECT_NAME: 'other-team', ARGOCD_APP_SOURCE_REPO_URL: 'https://git.example/other-team' },
    };
    const generate = (more: object) => unflap(['generate'], { cwd: folderWith(chart), env: { ...env, ...more } });
    const output = await outputOf(generate({ UNFLAP_STATE_NAMESPACE: 'unflap-state' }));
    expect(output).not.toContain(data['app.conf']);
    expect(output).toContain('"kind":"HardRefreshNeeded"');
    expect((await generate({})).stderr).toContain('the sidecar has no store to keep that in');
  });
});
