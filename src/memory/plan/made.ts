import { toJson } from '../../manifest/write.ts';
import type { Part, Result } from '../../sources/intercept/call.ts';
import type { AnsweredCall, Run } from '../calls/run.ts';
import type { Version } from '../stores/record.ts';
import { isUnmade, type Plan } from './plan.ts';
import { replaceResults } from './versions.ts';

/**
 * Gives the versions that Helm has just made their results. One whose arguments held an older, hidden value must stay
 * hidden too: a branch could have that value encrypted with a key of its own, or its own key signed.
 */
export function takeMadeResults(
  { roles }: Plan,
  standIns: Run,
  real: Run,
  isFresh: (version: Version) => boolean,
): void {
  const realCalls = new Map(real.calls.map((call) => [call.key, call]));
  const isHidden = ({ key }: AnsweredCall, part: string): boolean => {
    const role = roles.get(key);
    if (role?.treatment !== 'kept' || part === 'Cert' || role.version.shown.includes(part as Part)) return false;
    return !isFresh(role.version) || role.version.revealing.includes(part as Part);
  };

  for (const call of standIns.calls) {
    const [role, made] = [roles.get(call.key), realCalls.get(call.key)];
    if (role?.treatment !== 'kept' || !made || !isUnmade(role.version)) continue;
    // A template can tell the runs apart, and ask for a shorter password in this one.
    if (call.name.startsWith('rand') && toJson(call.args) !== toJson(made.args)) continue;
    const { Key, ...rest } = made.result;
    const result = call.name.endsWith('WithKey') ? rest : made.result;

    const harmless = standIns.calls.map((other): [Result, Result] => [
      Object.fromEntries(Object.entries(other.result).filter(([part]) => !isHidden(other, part))),
      realCalls.get(other.key)?.result ?? {},
    ]);
    const hasHidden = standIns.calls.some((other) => Object.keys(other.result).some((part) => isHidden(other, part)));
    const expected = replaceResults([...call.args], harmless);
    const suspect = [...expected.keys()].filter(
      (index) => hasHidden && toJson(expected[index]) !== toJson(made.args[index]),
    );
    // A leaf's certificate tells nothing of its authority's key, but whoever holds the leaf's key can use the signature.
    const isOnlySigned = call.name === 'genSignedCert' && suspect.join() === '4';
    if (suspect.length > 0)
      role.version.revealing.push(...(isOnlySigned ? ['Key' as const] : (Object.keys(result) as Part[])));
    Object.assign(role.version.result, result);
  }
}
