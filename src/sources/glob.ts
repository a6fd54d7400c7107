import { UnflapError } from '../errors.ts';

const TOKEN = /\\(.)|\[([!^]?)((?:\\.|[^\]\\])+)\]|\*+|./gsu;
const ALTERNATION: Record<string, string> = { '{': '(?:', ',': '|', '}': ')' };

/**
 * Go's glob libraries share a syntax that differs from the shell's: `*`, `?`, `[a-z]`, `[!a]`, `{a,b}` and `\`
 * are special and nothing else is, a leading dot included. They differ in whether a wildcard matches "/".
 */
export function globToRegExp(pattern: string, { crossesFolders = false } = {}): RegExp {
  const any = crossesFolders ? '.' : '[^/]';
  let depth = 0;

  function translate(token: string, escaped?: string, negation?: string, members?: string): string {
    if (members) return `[${negation && '^'}${members.replace(/\\?([^-])/gsu, (_, member) => quote(member))}]`;
    if (escaped) return quote(escaped);
    if (token.startsWith('*')) return `${any}*`;
    if (token === '?') return any;
    if (token === '[') throw new SyntaxError('an unclosed class');
    if (token === '{') depth++;
    if (depth === 0) return quote(token);
    if (token === '}') depth--;
    return ALTERNATION[token] ?? quote(token);
  }
  try {
    return new RegExp(`^${pattern.replace(TOKEN, translate)}$`, 'su');
  } catch {
    throw new UnflapError('parameter', `${JSON.stringify(pattern)} is not a valid glob pattern`);
  }
}

function quote(character: string): string {
  return character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
}
