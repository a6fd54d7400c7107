import { UnflapError } from '../errors.ts';

/**
 * Go's glob libraries share a syntax that differs from the shell's: `*`, `?`, `[a-z]`, `[!a]`, `{a,b}` and `\`
 * are special and nothing else is, a leading dot included. They differ in whether a wildcard matches "/".
 */
export function globToRegExp(pattern: string, { crossesFolders = false } = {}): RegExp {
  const any = crossesFolders ? '.' : '[^/]';
  let depth = 0;
  const source = pattern.replace(/\\(.)|\[([!^]?)((?:\\.|[^\]\\])+)\]|\*+|./gs, (token, escaped, negation, members) => {
    if (members) return `[${negation && '^'}${members.replace(/\\?([^-])/gs, (_: string, one: string) => quote(one))}]`;
    if (escaped) return quote(escaped);
    if (token.startsWith('*')) return `${any}*`;
    if (token === '?') return any;
    if (token === '{') return ++depth ? '(?:' : '';
    if (token === ',' && depth > 0) return '|';
    if (token === '}' && depth > 0) return depth-- ? ')' : '';
    return token === '[' ? '(' : quote(token);
  });
  try {
    return new RegExp(`^${source}$`, 's');
  } catch {
    throw new UnflapError('parameter', `${JSON.stringify(pattern)} is not a valid glob pattern`);
  }
}

function quote(character: string): string {
  return character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
}
