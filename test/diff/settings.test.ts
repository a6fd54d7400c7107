import { expect, test } from 'vitest';
import { diffSettingsIn } from '../../src/argocd/diff-settings.ts';
import { diff } from '../../src/diff/diff.ts';
import { readManifests } from '../../src/manifest/read.ts';
import { withDiffSettings } from '../../src/pipeline/diff-settings.ts';
import { normalizeWith, widget } from '../config/support.ts';

async function verdictUnder(config: Record<string, string>, parameters = {}, annotations = {}) {
  const application = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { annotations } };
  const evaluation = {
    normalized: await normalizeWith('', widget('{size: 1}')),
    spec: {},
    declared: { application, source: {} },
  };
  const withSettings = await withDiffSettings(evaluation, diffSettingsIn(config, parameters));
  return diff([withSettings], readManifests(widget('{size: 2}'))).applications[0];
}

const KEY = 'resource.customizations.ignoreDifferences';

test.each([
  [{}, 'out-of-sync'],
  [{ [`${KEY}.example.com_Widget`]: 'jsonPointers: [/spec/size]' }, 'synced'],
  [{ [`${KEY}.Widget`]: 'jsonPointers: [/spec/size]' }, 'out-of-sync'],
  [{ [`${KEY}.all`]: 'jqPathExpressions: [.spec.size]' }, 'synced'],
  [{ 'resource.customizations': 'example.com/Widget: {ignoreDifferences: "jsonPointers: [/spec]"}' }, 'synced'],
  [{ 'resource.compareoptions': 'ignoreAggregatedRoles: true' }, 'out-of-sync'],
])('under %j in argocd-cm, a changed field is %s', async (config, argoCd) => {
  expect(await verdictUnder(config)).toMatchObject({ argoCd });
});

test('a server-side diff for all Applications yields to one that opts out', async () => {
  const parameters = { 'controller.diff.server.side': 'true' };
  const optOut = { 'argocd.argoproj.io/compare-options': 'ServerSideDiff=false' };
  expect((await verdictUnder({}, parameters)).mode).toBe('server-side-diff');
  expect((await verdictUnder({}, parameters, optOut)).mode).toBe('client-side');
});

test('a jq expression that never ends is an error', async () => {
  await expect(verdictUnder({ [`${KEY}.all`]: 'jqPathExpressions: ["until(false; .)"]' })).rejects.toThrow(
    'cannot run',
  );
});
