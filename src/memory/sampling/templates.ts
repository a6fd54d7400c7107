// Just enough of Go's template syntax to see which functions a chart calls.

export interface Template {
  readonly name: string;
  readonly text: string;
}

const STRING = /("(?:[^"\\\n]|\\.)*"|`[^`]*`)/;
const COMMENT = /\{\{-?\s*\/\*[\s\S]*?(?:\*\/|$)/g;
const DEFINITION = /\{\{-?\s*define\s+["`]([^"`]+)["`]/;
const PARTIAL_BY_PATH = /\/_[\w.-]+(?=")/g;
const COMPUTED_INCLUDE = /(?<![\w.$])include\s+[($.]/;

/** An action without its strings. */
export function codeOf(action: string): string {
  return action
    .split(STRING)
    .filter((_, place) => place % 2 === 0)
    .join('""');
}

/** Replaces what the patterns find in the code of each action. */
export function replaceCalls(text: string, patternsFor: (code: string) => RegExp[], replacement: string): string {
  const pieces = text.split('{{').map((piece, index) => {
    const action = index === 0 ? '' : actionOf(piece);
    const patterns = patternsFor(codeOf(action));
    const replace = (code: string): string =>
      patterns.reduce((rest, pattern) => rest.replace(pattern, replacement), code);
    const parts = action.split(STRING).map((part, place) => (place % 2 ? part : replace(part)));
    return parts.join('') + piece.slice(action.length);
  });
  return pieces.join('{{');
}

/** Of the text between one `{{` and the next. It reaches to the last `}}`, as a string in the action can hold both. */
function actionOf(piece: string): string {
  const end = piece.lastIndexOf('}}');
  return end === -1 ? piece : piece.slice(0, end);
}

/** A library defines much that a chart never calls. A definition counts once an action that counts has its name. */
export function reachableActions(templates: readonly Template[]): string[] {
  const reached: string[] = [];
  const definitions = new Map<string, string>();
  // A file that is included by its path also runs what stands between its definitions.
  const included = new Set(templates.flatMap(({ text }) => text.match(PARTIAL_BY_PATH) ?? []));
  for (const { name, text: commented } of templates) {
    const text = commented.replace(COMMENT, '{{');
    const isNotes = name.endsWith('templates/NOTES.txt');
    const isLibrary = /(?:^|\/)_[^/]*$/.test(name) && !included.has(name.slice(name.lastIndexOf('/')));
    const [head = '', ...rest] = isNotes || isLibrary ? text.split(DEFINITION) : [text];
    if (!isNotes) reached.push(head);
    for (let index = 0; index < rest.length; index += 2) {
      const defined = rest[index] ?? '';
      definitions.set(defined, (definitions.get(defined) ?? '') + rest[index + 1]);
    }
  }

  const actions: string[] = [];
  for (const text of reached) {
    for (const action of text.split('{{').slice(1).map(actionOf)) {
      actions.push(action);
      const isComputed = COMPUTED_INCLUDE.test(action) && !action.includes('.Template.BasePath');
      for (const name of isComputed ? [...definitions.keys()] : action.split(/\\?["`]/)) {
        const body = definitions.get(name);
        if (body !== undefined && definitions.delete(name)) reached.push(body);
      }
    }
  }
  return actions;
}
