import { expect, test } from 'vitest';
import { givenApplication, onPlugin } from './fixture/application.ts';
import { compareWithNative } from './fixture/migration.ts';
import { givenRepository } from './fixture/repository.ts';
import { describeInArgoCd } from './fixture/suites.ts';
import { chartWith, configMap } from './sources.ts';

describeInArgoCd('the plugin in Argo CD', (argo) => {
  test.concurrent('a broken commit shows its error and prunes nothing', async () => {
    const repository = await givenRepository(argo(), { 'settings.yaml': `---\n${configMap('{ mode: fast }')}` });
    const app = await givenApplication(argo(), { name: 'broken-commit', source: repository.source('.', onPlugin) });
    await app.sync();

    await repository.commit({ 'settings.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: [' });
    const { conditions } = await app.refresh();
    const { phase } = await app.trySync({ prune: true });

    expect(conditions).toMatchObject([{ type: 'ComparisonError', message: expect.stringContaining('settings.yaml') }]);
    expect(phase).toBe('Error');
    const live = await argo().cluster.call('GET', '/api/v1/namespaces/broken-commit/configmaps/settings');
    expect(live.data).toEqual({ mode: 'fast' });
  });

  test.concurrent('a chart sees the same release and cluster as natively', async () => {
    const facts = '{{ .Release.Name }} {{ .Release.Namespace }} {{ .Capabilities.KubeVersion.Minor }}';
    const { native, plugin } = await compareWithNative(argo(), {
      name: 'same-release',
      files: chartWith(configMap(`{ facts: "${facts}" }`)),
      source: (repository) => repository.source('.'),
    });

    expect(native.objects).toMatchObject([{ data: { facts: 'same-release same-release 34' } }]);
    expect(plugin).toEqual(native);
  });
});
