import { groupKindOf } from '../manifest/identity.ts';
import { childAt, valueAt } from '../manifest/path.ts';
import { isFields } from '../manifest/value.ts';
import { stringData, withStringDataMerged } from '../rules/opt-in/string-data.ts';
import { kubectlPatch } from './commands.ts';
import type { Judgement } from './judge.ts';
import { appliedFields, lastApplied, managedFieldsOf } from './managers.ts';
import type { Pair } from './pair.ts';
import { configRemedy } from './remedies.ts';

/** Keys that were removed from a Secret's `stringData` in Git. They stay live in `data`, where no sync deletes them. */
export function leftoverKeys({ manifest, compared: live, evaluation, ownersAt }: Pair): Map<string, Judgement> {
  if (!live || groupKindOf(live) !== 'Secret' || !isFields(live.data)) return new Map();
  const { data: stated } = withStringDataMerged(manifest.object);
  const applied = lastApplied(live) ?? appliedFields(live);
  const isLeftOver = (key: string): boolean => {
    if (childAt(stated, key) !== undefined || valueAt(applied, ['data', key]) !== undefined) return false;
    if (valueAt(applied, ['stringData', key]) !== undefined) return true;
    if (!applied || managedFieldsOf(live).length === 0) return false;
    // After a client-side sync Argo CD still owns the key, and after a server-side one nobody does.
    return [...ownersAt(['data', key]), ...ownersAt(['stringData', key])].every(({ role }) => role === 'sync');
  };
  const forNextTime = manifest.object.stringData
    ? [
        configRemedy(
          `Turn on string-data, so that the next key which you remove is deleted. ${stringData.description}`,
          { enable: [stringData.name] },
          evaluation,
        ),
      ]
    : [];
  const judgementOn = (key: string): Judgement => ({
    class: 'stuck',
    reason:
      'Git no longer has this key, but the live Secret does. A sync never deletes a key that was removed from stringData.',
    remedies: [
      ...forNextTime,
      {
        title: 'If nothing needs this key any more, delete it:',
        text: kubectlPatch(live, { op: 'remove', path: ['data', key] }),
      },
    ],
  });
  const keys = Object.keys(live.data).filter(isLeftOver);
  return new Map(keys.map((key) => [key, judgementOn(key)]));
}
