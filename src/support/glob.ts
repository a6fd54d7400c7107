import { UnflapError } from './errors.ts';

const TOKEN = /\\(.)|\[([!^]?)((?:\\.|[^\]\\])+)\]|./gsu;

/** One character, any number of them, or one of `{`, `,` and `}`. */
type Step = { readonly character: RegExp; readonly repeats: boolean } | string;

/**
 * Go's glob libraries share a syntax that differs from the shell's: `*`, `?`, `[a-z]`, `[!a]`, `{a,b}` and `\`
 * are special and nothing else is, a leading dot included. They differ in whether a wildcard matches "/".
 */
export function compileGlob(pattern: string, { crossesFolders = false } = {}): (name: string) => boolean {
  try {
    const steps = stepsOf(pattern, crossesFolders ? /./su : /[^/]/u);
    // Rules out most names at no cost.
    const ending = pattern.split(/[^\w.~-]/).at(-1) ?? '';
    return (name) => name.endsWith(ending) && matches(steps, [...name]);
  } catch {
    throw new UnflapError('parameter', `${JSON.stringify(pattern)} is not a valid glob pattern`);
  }
}

function stepsOf(pattern: string, any: RegExp): Step[] {
  let depth = 0;
  const steps = [...pattern.matchAll(TOKEN)].map(([token, escaped, negation, members]): Step => {
    if (token === '*' || token === '?') return { character: any, repeats: token === '*' };
    if (token === '[') throw new SyntaxError('an unclosed class');
    if (token === '{' || (depth > 0 && ',}'.includes(token))) {
      if (token !== ',') depth += token === '{' ? 1 : -1;
      return token;
    }
    const source = members
      ? `[${negation && '^'}${members.replace(/\\?([^-])/gsu, (_, member) => quote(member))}]`
      : quote(escaped ?? token);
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
  return character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
}

export function isGlob(path: string): boolean {
  return /[*?[]/.test(path);
}
