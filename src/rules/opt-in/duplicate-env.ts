import { stringAt } from '../../manifest/path.ts';
import type { Value } from '../../manifest/value.ts';
import { pathOf } from '../../schema/walk.ts';
import type { Rule } from '../rule.ts';

export const duplicateEnv: Rule = {
  name: 'duplicate-env',
  description: 'Keeps the last of the environment variables that share a name.',
  reason: 'The container gets only the last value, and server-side apply refuses a duplicate name.',
  mattersIn: () => ['server-side-apply', 'server-side-diff'],
  risk: 'Pods restart. If the live object has both entries, the first client-side sync deletes both.',
  apply(draft) {
    draft.walk((node) => {
      if (node.schema?.items?.name !== 'EnvVar' || !Array.isArray(node.value)) return true;
      for (const index of overridden(node.value)) draft.remove([...pathOf(node), index]);
      return false;
    });
  },
};

/** The indexes, last first, of the entries that a later one replaces before any `$(NAME)` has read them. */
function overridden(variables: readonly Value[]): number[] {
  const indexes: number[] = [];
  const replaced = new Set<string>();
  for (const [index, variable] of [...variables.entries()].reverse()) {
    const name = stringAt(variable, ['name']);
    if (name === undefined) continue;
    if (replaced.has(name)) {
      indexes.push(index);
      continue;
    }
    replaced.add(name);
    // `$$` is an escaped dollar.
    for (const [, read] of (stringAt(variable, ['value']) ?? '').matchAll(/\$\$|\$\(([^$)]*)\)/g)) {
      if (read) replaced.delete(read);
    }
  }
  return indexes;
}
