import { expect, onTestFinished, test } from 'vitest';
import { diffModes, givenApplication, onPlugin } from './fixture/application.ts';
import { givenRepository } from './fixture/repository.ts';
import { describeInOwnArgoCd } from './fixture/suites.ts';
import { chartWith, configMap } from './sources.ts';
import { judge, recordedVerdicts, schemaCrds } from './verdicts.ts';

describeInOwnArgoCd('the plugin in Argo CD 2.12', { version: '2.12', crds: schemaCrds }, (argo) => {
  test('a generated value outlives the sidecar, where natively it changes on every render', async () => {
    const repository = await givenRepository(argo(), chartWith(configMap('{ token: "{{ randAlphaNum 24 }}" }')));
    const native = await givenApplication(argo(), { name: 'generated-native', source: repository.source('.') });
    const plugin = await givenApplication(argo(), { name: 'generated', source: repository.source('.', onPlugin) });
    await Promise.all([native.sync(), plugin.sync()]);

    await argo().sidecar.restart({}, 'stock');
    onTestFinished(() => argo().sidecar.restart());
    await Promise.all([native.refresh('hard'), plugin.refresh('hard')]);

    expect((await native.currentStatus()).sync.status).toBe('OutOfSync');
    expect((await plugin.currentStatus()).sync.status).toBe('Synced');
  });

  test.concurrent.for(diffModes)('the fixture cases settle in the diff mode %s', async (mode, { expect }) => {
    const verdicts = Object.entries(recordedVerdicts('plugin', mode));
    const expected = Object.fromEntries(verdicts.filter(([, verdict]) => verdict === 'synced'));
    // In this mode Argo CD 2.12 cannot diff an object with a field that is newer than its own types.
    if (mode === 'ssa') expected['recent-field'] = 'diff-fails';
    expect(await judge(argo(), 'plugin', mode, expected)).toEqual(expected);
  });
});
