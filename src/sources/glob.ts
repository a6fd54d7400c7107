import { UnflapError } from '../errors.ts';

/**
 * Go's glob libraries share a syntax that differs from the shell's: `*`, `?`, `[a-z]`, `[!a]`, `{a,b}` and `\`
 * are special and nothing else is, a leading dot included. They differ in whether a wildcard matches "/".
 */
export function globToRegExp(pattern: string, { crossesFolders = false } = {}): RegExp {
  const any = crossesFolders ? '.' : '[^/]';
  const invalid = (): UnflapError =>
    new UnflapError('parameter', `${JSON.stringify(pattern)} is not a valid glob pattern`);
  let depth = 0;
  const source = pattern.replace(
    /\\(.)|\[([!^]?)((?:\\.|[^\]\\])+)\]|\*+|./gsu,
    (token, escaped, negation, members) => {
      if (members)
        return `[${negation && '^'}${members.replace(/\\?([^-])/gsu, (_: string, one: string) => quote(one))}]`;
      if (escaped) return quote(escaped);
      if (token.startsWith('*')) return `${any}*`;
      if (token === '?') return any;
      if (token === '{' || (depth > 0 && (token === ',' || token === '}'))) {
        depth += { '{': 1, ',': 0, '}': -1 }[token];
        return { '{': '(?:', ',': '|', '}': ')' }[token];
      }
      if (token === '[') throw invalid();
      return quote(token);
    },
  );
  try {
    return new RegExp(`^${source}$`, 'su');
  } catch {
    throw invalid();
  }
}

function quote(character: string): string {
  return character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
}
