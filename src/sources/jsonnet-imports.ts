import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { UnflapError } from '../support/errors.ts';
import { readText, statOf } from '../support/files.ts';
import { realPath, shownPath } from '../support/paths.ts';
import { confine, type Repository } from './repository.ts';

/** Jsonnet text, the folder that its imports start from, and what errors call it. */
export interface Code {
  readonly text: string;
  readonly folder: string;
  readonly name: string;
}

/** Follows every import that the code could evaluate, and refuses one that leaves the repository. Returns all the code. */
export function checkImports(start: readonly Code[], repository: Repository, libraries: readonly string[]): Code[] {
  const pending = [...start];
  const seen = new Set<string>();
  for (const { text, folder, name } of pending) {
    for (const { path, isCode } of findImports(text, name)) {
      const what = `${JSON.stringify(path)}, which ${name} imports,`;
      const candidates = [folder, ...libraries]
        .flatMap((base) => placesOf(path, base))
        .filter((place) => statOf(place));
      if (candidates.length === 0) confine(repository, resolve(folder, path), what);
      // A file that was not sent could be the one that comes first.
      for (const base of repository.part ? [folder, ...libraries] : []) confine(repository, resolve(base, path), what);
      for (const candidate of candidates) {
        const real = confine(repository, candidate, what);
        if (!isCode || seen.has(candidate) || !statOf(real)?.isFile()) continue;
        seen.add(candidate);
        pending.push({ text: readText(real, shownPath(real)), folder: dirname(candidate), name: shownPath(real) });
      }
    }
  }
  return pending;
}

/** The Go implementation resolves ".." in the text of a path. The C++ one leaves it to the system, after links. */
function placesOf(path: string, base: string): string[] {
  const unresolved = isAbsolute(path) ? path : `${base}/${path}`;
  return [...new Set([resolve(unresolved), join(realPath(dirname(unresolved)), basename(unresolved))])];
}

const GAP = String.raw`(?:\s|(?:#|//)[^\n]*|/\*[^]*?(?:\*/|$))*`;
const QUOTED = ['"', "'"].map((quote) => String.raw`${quote}(?:[^${quote}\\]|\\[^]?)*${quote}?`);
const VERBATIM = ['"', "'"].map((quote) => `@${quote}(?:[^${quote}]|${quote}${quote})*${quote}?`);
const IMPORT = new RegExp(`import(str|bin)?(?=(${GAP})(${[...QUOTED, ...VERBATIM].join('|')})?)`, 'g');

/**
 * An import takes only a string literal, so all are in the text. The word counts even in a comment or a string:
 * then no disagreement with Jsonnet's own lexer can hide one.
 */
export function findImports(text: string, name: string): { path: string; isCode: boolean }[] {
  const imports = [];
  let budget = 64 * text.length;
  for (const [, kind, gap = '', literal = ''] of text.matchAll(IMPORT)) {
    budget -= gap.length + literal.length;
    if (budget < 0)
      throw new UnflapError(
        'limit',
        'the word "import" is in too many comments or strings for unflap to check the imports',
        { file: name },
      );
    for (const path of spellingsOf(literal)) imports.push({ path: path.replace(/\0.*/s, ''), isCode: !kind });
  }
  return imports;
}

const ESCAPES: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

/** Some releases of Jsonnet leave the escapes in an import as they are. */
function spellingsOf(literal: string): Set<string> {
  if (!literal) return new Set();
  const quote = literal.charAt(1);
  const raw = literal.slice(literal.startsWith('@') ? 2 : 1, -1);
  const plain = literal.startsWith('@')
    ? raw.replaceAll(quote + quote, quote)
    : raw.replace(/\\(?:u([\da-fA-F]{4})|(.))/gs, (_, hex: string | undefined, character: string) =>
        hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPES[character] ?? character),
      );
  return new Set([plain, raw]);
}
