/** What a chart's templates could do that makes one render differ from the next. */
export interface Hazards {
  readonly random: boolean;
  readonly clock: boolean;
  /** Go gives a map's keys in any order. */
  readonly order: boolean;
  /** Two renders may agree all the same: the clock, map order, or a random value with few outcomes. */
  readonly chance: boolean;
  readonly lookup: boolean;
}

export interface Template {
  readonly name: string;
  readonly text: string;
}

const RANDOM =
  /\b(?:rand[A-Z]\w*|uuidv4|shuffle|gen(?:PrivateKey|CA|SelfSignedCert|SignedCert)\w*|htpasswd|bcrypt|encryptAES)\b/;
const FEW_OUTCOMES = /\b(?:randInt\b|shuffle\b|rand[A-Z]\w*(?= +[1-4]\b))/g;
const CLOCK = /(?<![\w.$])(?:now|ago)\b|\$?\.Release\.Time\b/g;
const ORDER = /(?<![\w.$])(?:keys|values)\b/g;
const ORDER_IS_UNSEEN = /^-?\s*(?:else\s+)?if\b|(?<![\w.$])(?:sortAlpha|len|has|empty|fail)\b/;
const LOOKUP = /(?<![\w.$])lookup\b/;

const STRING = /("(?:[^"\\\n]|\\.)*"|`[^`]*`)/;
const COMMENT = /^-?\s*\/\*/;
const DEFINITION = /\{\{-?\s*define\s+"([^"]+)"/;
const COMPUTED_INCLUDE = /(?<![\w.$])include\s+[($.]/;

/** Errs towards yes: a hazard that is not there costs time, and one that is missed rotates a password. */
export function hazardsOf(templates: readonly Template[]): Hazards {
  const actions = reachableActions(templates);
  const calls = actions.map(withoutStrings);
  const isCalled = (pattern: RegExp): boolean =>
    calls.some((call) => call.search(pattern) !== -1 && chancePatterns(call).includes(pattern));
  const [clock, order] = [isCalled(CLOCK), isCalled(ORDER)];
  return {
    random: actions.some((action) => RANDOM.test(action)),
    clock,
    order,
    chance: clock || order || isCalled(FEW_OUTCOMES),
    lookup: calls.some((call) => LOOKUP.test(call)),
  };
}

/** The same template, except that it fails as soon as it leaves something to chance. */
export function withChanceForbidden(text: string): string {
  const pieces = text.split('{{').map((piece, index) => {
    const action = index === 0 ? '' : actionOf(piece);
    const patterns = chancePatterns(withoutStrings(action));
    const forbid = (code: string): string => patterns.reduce((rest, pattern) => rest.replace(pattern, 'fail'), code);
    const parts = action.split(STRING).map((part, place) => (place % 2 === 0 ? forbid(part) : part));
    return parts.join('') + piece.slice(action.length);
  });
  return pieces.join('{{');
}

function chancePatterns(call: string): RegExp[] {
  return [CLOCK, FEW_OUTCOMES, ...(ORDER_IS_UNSEEN.test(call) ? [] : [ORDER])];
}

function withoutStrings(action: string): string {
  return action
    .split(STRING)
    .filter((_, place) => place % 2 === 0)
    .join('""');
}

/** Of the text between one `{{` and the next. It reaches to the last `}}`, as a string in the action can hold both. */
function actionOf(piece: string): string {
  if (COMMENT.test(piece)) return '';
  const end = piece.lastIndexOf('}}');
  return end === -1 ? piece : piece.slice(0, end);
}

/** A library defines much that a chart never calls. A definition counts once an action that counts has its name. */
function reachableActions(templates: readonly Template[]): string[] {
  const reached: string[] = [];
  const definitions = new Map<string, string>();
  for (const { name, text } of templates) {
    const isNotes = name.endsWith('templates/NOTES.txt');
    const [head = '', ...rest] = isNotes || /(?:^|\/)_[^/]*$/.test(name) ? text.split(DEFINITION) : [text];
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
