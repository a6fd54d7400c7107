import { type Path, valueAt } from '../manifest/path.ts';
import { type Fields, isEqual, type KubeObject } from '../manifest/value.ts';
import type { Surroundings } from '../rules/draft.ts';
import type { Rule } from '../rules/rule.ts';
import type { Address } from '../schema/address.ts';
import type { Schema } from '../schema/model.ts';
import { childSchema } from '../schema/model.ts';
import { type Manager, managersOf } from './managers.ts';
import { type Mismatch, valueIn } from './mismatch.ts';
import { counterparts, holderSchema } from './pairing.ts';
import { customRule, ignoreDifferences, rulesToEnable } from './remedies.ts';
import type { Difference } from './report.ts';

export interface Context extends Surroundings {
  readonly rules: readonly Rule[];
}

export type Verdict = Omit<Difference, 'path' | 'desired' | 'live'>;

/** Tells another manager's field from drift, among the differences that the rules leave in one object. */
export function judgeOf(
  forms: { readonly desired: KubeObject; readonly live: KubeObject; readonly applied: Fields },
  context: Context,
): (mismatch: Mismatch, address: Address) => Verdict {
  const { schema, source } = context.catalog.kindOf(forms.desired);
  const inApplied = counterparts(forms.live, forms.applied, schema);
  const managerAt = managersOf(forms.live);
  const rulesFor = rulesToEnable(forms.desired, context.rules, context);

  return (mismatch, address) => {
    const { path } = mismatch.live;
    const [desired, live] = [valueIn(mismatch.desired), valueIn(mismatch.live)];
    const remedies = rulesFor(mismatch.desired.path, live);
    if (remedies.length === 0 && desired !== undefined && source !== 'built-in') {
      remedies.push(...customRule(forms.desired, address, desired, live));
    }
    if (live === undefined) return { class: 'drift', reason: whyAbsent(schema, path), remedies };

    const manager = managerAt(path);
    const applied = valueAt(forms.applied, inApplied(path));
    const drift = (reason: string): Verdict => ({ class: 'drift', manager: manager?.name, reason, remedies });
    if (desired === undefined && applied !== undefined)
      return drift('It left Git, and the last sync still applied it.');
    if (isEqual(applied, live)) return drift('Git has changed since the last sync.');
    if (manager?.role !== 'controller') return drift(whoWrote(manager));
    return {
      class: 'managed',
      manager: manager.name,
      reason: `${manager.name} owns this field, and may write it again after a sync.`,
      remedies: [...remedies, ignoreDifferences(forms.desired, address)],
    };
  };
}

function whoWrote(manager: Manager | undefined): string {
  if (!manager) return 'The live value is not the one in Git.';
  if (manager.role === 'person') return `Someone changed it through ${manager.name}.`;
  return 'A sync wrote it. Git has changed since, or an admission webhook rewrote it.';
}

function whyAbsent(schema: Schema, path: Path): string {
  const holder = holderSchema(schema, path);
  const isUnknown = holder?.type === 'struct' && !holder.open && !childSchema(holder, path.at(-1) ?? '');
  return isUnknown ? 'The kind has no such field, so the server drops it.' : 'The live object lacks it.';
}
