import { formatId, identify } from '../../manifest/identity.ts';
import { stringAt } from '../../manifest/path.ts';
import type { KubeObject } from '../../manifest/value.ts';
import { once } from '../../support/cached.ts';
import { UnflapError } from '../../support/errors.ts';
import type { Rule } from '../rule.ts';
import { type Arguments, actions } from './actions.ts';
import { type Pattern, parsePattern } from './pattern.ts';
import { type Selector, selects } from './selector.ts';

const IDENTITY = [['apiVersion'], ['kind'], ['metadata', 'name'], ['metadata', 'namespace']];

/** One action, at some paths of some objects. */
export interface Rewrite extends Arguments {
  readonly match?: Selector;
  readonly path: string | readonly string[];
  readonly action: keyof typeof actions;
}

/** A rule that makes these rewrites, in order. */
export function customRule(about: Omit<Rule, 'apply'>, rewrites: readonly Rewrite[]): Rule {
  const parsed = rewrites.map((rewrite) => ({ rewrite, patterns: once(() => [rewrite.path].flat().map(parse)) }));
  return {
    ...about,
    apply(draft) {
      const { object } = draft;
      const matching = parsed.filter(({ rewrite }) => selects(rewrite.match, object));
      if (matching.length === 0) return;
      const identity = identityOf(object);
      for (const { rewrite, patterns } of matching) {
        for (const pattern of patterns()) actions[rewrite.action](draft, pattern, rewrite);
      }
      // Argo CD would prune the object that went by the old name.
      if (identityOf(draft.object) !== identity) {
        const what = `the apiVersion, kind, name or namespace of ${formatId(identify(object))}`;
        throw new UnflapError('config', `rule "${about.name}" would change ${what}`);
      }
    },
  };
}

function parse(path: string): Pattern {
  const pattern = parsePattern(path);
  if (!pattern) throw new UnflapError('config', `${JSON.stringify(path)} is not a valid field path`);
  return pattern;
}

function identityOf(object: KubeObject): string {
  return JSON.stringify(IDENTITY.map((path) => stringAt(object, path) ?? ''));
}
