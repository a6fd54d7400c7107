import { UnflapError } from './errors.ts';

/** The Go library whose pattern syntax to follow. Argo CD matches `include` and `exclude` with gobwas/glob. */
type Dialect = keyof typeof DIALECTS;

const GOBWAS_TOKEN =
  /\\(?<escaped>.)|\[(?:(?<not>!)|(?!!))(?:(?<low>.)-(?<high>.)|(?!.-)(?<members>(?:\\.|[^\]\\])+))\]|./gsu;

/** A token is an escaped character; a class, with its negation and then one range or its members; or one character. */
const DIALECTS = {
  doublestar: {
    token: /\\(?<escaped>.)|\[(?<not>[!^]?)(?<members>(?:\\.|[^\]\\])+)\]|./gsu,
    any: /[^/]/u,
    special: /\\?([^-])/gsu,
  },
  // "^" is a character, and so is "-" unless the whole class is one range. A wildcard matches "/".
  gobwas: {
    token: GOBWAS_TOKEN,
    any: /./su,
    special: /\\?(.)/gsu,
  },
  // With "/" as its separator, as for a project's sourceRepos. Only "**" matches one.
  gobwasPaths: {
    token: new RegExp(`\\*\\*|${GOBWAS_TOKEN.source}`, 'gsu'),
    any: /[^/]/u,
    special: /\\?(.)/gsu,
  },
} as const;

/** One character, any number of them, or one of `{`, `,` and `}`. */
type Step = { readonly character: RegExp; readonly repeats: boolean } | string;

/**
 * Go's glob libraries share a syntax that differs from the shell's: `*`, `?`, `[a-z]`, `[!a]`, `{a,b}` and `\`
 * are special and nothing else is, a leading dot included.
 */
export function compileGlob(pattern: string, dialect: Dialect = 'doublestar'): (name: string) => boolean {
  try {
    const steps = stepsOf(pattern, dialect);
    // Rules out most names at no cost.
    const ending = pattern.split(/[^\w.~-]/).at(-1) ?? '';
    return (name) => name.endsWith(ending) && matches(steps, [...name]);
  } catch {
    throw new UnflapError('parameter', `${JSON.stringify(pattern)} is not a valid glob pattern`);
  }
}

function stepsOf(pattern: string, dialect: Dialect): Step[] {
  const { token: tokens, any, special } = DIALECTS[dialect];
  let depth = 0;
  const steps = [...pattern.matchAll(tokens)].map(({ 0: token, groups }): Step => {
    const { escaped, not, low, high = '', members } = groups ?? {};
    if (token === '**') return { character: /./su, repeats: true };
    if (token === '*' || token === '?') return { character: any, repeats: token === '*' };
    if (token === '[' || token === '\\') throw new SyntaxError('a malformed class or escape');
    if (token === '{' || (depth > 0 && ',}'.includes(token))) {
      if (token !== ',') depth += token === '{' ? 1 : -1;
      return token;
    }
    const set = low ? `${quote(low)}-${quote(high)}` : members?.replace(special, (_, member) => quote(member));
    const source = set ? `[${not ? '^' : ''}${set}]` : quote(escaped ?? token);
    return { character: new RegExp(source, 'u'), repeats: false };
  });
  if (depth > 0) throw new SyntaxError('an unclosed brace');
  return steps;
}

/** Tracks every place in the name that the steps so far can reach. One regular expression could backtrack for years. */
function matches(steps: readonly Step[], name: readonly string[]): boolean {
  const braces: { starts: Set<number>; ends: Set<number> }[] = [];
  let places = new Set([0]);
  for (const step of steps) {
    const brace = braces.at(-1);
    if (typeof step !== 'string') {
      const next = new Set(step.repeats ? places : []);
      for (const place of step.repeats ? next : places) {
        if (step.character.test(name[place] ?? '')) next.add(place + 1);
      }
      places = next;
    } else if (step === '{') braces.push({ starts: places, ends: new Set() });
    else if (brace) {
      for (const place of places) brace.ends.add(place);
      places = step === ',' ? brace.starts : brace.ends;
      if (step === '}') braces.pop();
    }
    if (places.size === 0 && !brace) return false;
  }
  return places.has(name.length);
}

function quote(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

export function isGlob(path: string): boolean {
  return /[*?[]/.test(path);
}
