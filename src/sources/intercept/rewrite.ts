import type { Site } from './call.ts';
import { WRAPPED_FUNCTIONS } from './wrappers.ts';

// Just enough of Go's template syntax to send each call of a function through a named template.

/** A quick test, true for all text that `rewriteTemplate` would change. */
const MAY_CALL = new RegExp(`(?<![\\w.$])(?:${WRAPPED_FUNCTIONS.join('|')})\\b`);
const COMMENT = /\{\{(?:-\s)?\/\*[\s\S]*?(?:\*\/|$)/y;
const TOKEN = /\s-\}\}|\}\}|\s|"(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)*'|:=|[\p{L}\p{N}_.$]+|[\s\S]/uy;
const OPENS_BLOCK = ['if', 'range', 'with', 'define', 'block'];
const TAKES_NAME = ['define', 'block', 'template'];
/** After one of these, a function takes the operands that follow it. */
const STARTS_COMMAND = [...OPENS_BLOCK, 'else', '|', '(', ':=', '='];

interface Block {
  /** The name of a `define`. */
  readonly name?: string;
  /** For a `range`: the variables with its key and its item, or else `.` for the item. */
  readonly variables?: readonly string[];
  /** `with` gives `.` another meaning. */
  readonly movesDot: boolean;
}

/** `register` is given each site, and returns the number by which the rewritten call names it. No line moves. */
export function rewriteTemplate(text: string, file: string, register: (site: Site) => number): string {
  if (!MAY_CALL.test(text)) return text;
  const blocks: Block[] = [];
  const uses = new Map<string, number>();
  let [output, offset] = ['', 0];

  for (let start = text.indexOf('{{'); start !== -1; start = text.indexOf('{{', offset)) {
    COMMENT.lastIndex = start;
    const body = COMMENT.test(text)
      ? COMMENT.lastIndex
      : start + (/^-\s/.test(text.slice(start + 2, start + 4)) ? 3 : 2);
    const { tokens, end } = tokensFrom(text, body);
    const wrap = (name: string): string => {
      const scope = `${blocks.findLast((block) => block.name)?.name ?? file} ${name}`;
      uses.set(scope, (uses.get(scope) ?? 0) + 1);
      return `list ${register(siteAt(text, start, file, `${scope} ${uses.get(scope)}`))} (${loopItems(blocks)})`;
    };
    output += text.slice(offset, body) + rewriteAction(tokens, wrap);
    trackBlocks(blocks, tokens);
    offset = end;
  }
  return output + text.slice(offset);
}

/** Up to the action's closing braces. */
function tokensFrom(text: string, start: number): { tokens: string[]; end: number } {
  const tokens: string[] = [];
  for (TOKEN.lastIndex = start; ; ) {
    const end = TOKEN.lastIndex;
    const token = TOKEN.exec(text)?.[0];
    if (token === undefined || /^(?:\s-)?\}\}$/.test(token)) return { tokens, end };
    tokens.push(token);
  }
}

/**
 * `f a b` becomes `list SITE ITEMS a b | ...`, which takes a piped last argument too. `include` can only return text,
 * so the wrapper leaves its result in a map, and prints the key.
 */
function rewriteAction(tokens: readonly string[], wrap: (name: string) => string): string {
  /** For each open parenthesis, what must end its present command. */
  const endings = [''];
  let [output, previous, isAtHead] = ['', '', true];
  for (const token of tokens) {
    if (token === '|' || token === ')') output += endings.pop() ?? '';
    if (token === '|' || token === '(') endings.push('');
    const name = token.replace(/\..*/, '');
    if (WRAPPED_FUNCTIONS.includes(name)) {
      const ending = ` | set ($unflap := dict) "call" | include "unflap.${name}" | get $unflap`;
      if (isAtHead && token === name) endings[endings.length - 1] = ending;
      output += isAtHead && token === name ? wrap(name) : `(${wrap(name)}${ending})${token.slice(name.length)}`;
    } else output += token;
    if (!token.trim()) continue;
    isAtHead = STARTS_COMMAND.includes(token) || TAKES_NAME.includes(previous);
    previous = token;
  }
  return output + (endings.pop() ?? '');
}

function trackBlocks(blocks: Block[], tokens: readonly string[]): void {
  const [keyword = '', ...rest] = tokens.filter((token) => token.trim());
  if (keyword === 'end') blocks.pop();
  if (keyword === 'else' && rest[0] === 'with') blocks.push({ ...blocks.pop(), movesDot: true });
  if (!OPENS_BLOCK.includes(keyword)) return;
  const declared = /^(?:(\$\S*) , )?(\$\S*) :?= /.exec(rest.join(' '));
  blocks.push({
    name: TAKES_NAME.includes(keyword) ? rest[0]?.slice(1, -1) : undefined,
    variables: keyword === 'range' ? [declared?.[1] ?? '0', declared?.[2] ?? '.'] : undefined,
    movesDot: keyword !== 'if',
  });
}

/** An expression for the key and the item of each loop around a call. */
function loopItems(blocks: readonly Block[]): string {
  const visible = blocks.slice(blocks.findLastIndex(({ name }) => name) + 1);
  const innermost = visible.findLast(({ movesDot }) => movesDot);
  const loops = visible.filter((block) => block.variables && (block.variables[1] !== '.' || block === innermost));
  return ['list', ...loops.map(({ variables = [] }) => `(list ${variables.join(' ')})`)].join(' ');
}

function siteAt(text: string, offset: number, file: string, id: string): Site {
  const above = text.slice(0, offset).split('\n');
  const source = `${above.pop()}${/.*/.exec(text.slice(offset))?.[0]}`;
  const indentOf = (line: string): number => line.search(/\S/);
  const parent = above.findLast((line) => /^\s*[^\s{#]/.test(line) && indentOf(line) < indentOf(source));
  const isInMetadata = [parent ?? '', source].some((line) => /^\s*(?:annotations|labels):/.test(line));
  return { id, file, line: above.length + 1, source: source.trim(), isInMetadata };
}
