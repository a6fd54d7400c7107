import { codeOf, reachableActions, replaceCalls, type Template } from './templates.ts';

/** What a chart's templates could do that makes one render differ from the next. */
export interface Hazards {
  readonly random: boolean;
  readonly clock: boolean;
  /** Go gives a map's keys in any order. */
  readonly order: boolean;
  /** Two renders may well agree: on map order, or on a random value with few outcomes. */
  readonly chance: boolean;
  readonly lookup: boolean;
  /** It tells an upgrade from an install. */
  readonly upgrade: boolean;
}

const RANDOM =
  /\b(?:rand[A-Z]\w*|uuidv4|shuffle|gen(?:PrivateKey|CA|SelfSignedCert|SignedCert)\w*|htpasswd|bcrypt|encryptAES)\b/;
const LOOKUP = /(?<![\w.$])lookup\b/g;
const SALTED_HASH = /(?<![\w.$])(?:htpasswd|bcrypt)\b/g;
const UPGRADE = /\.Is(?:Install|Upgrade)\b/g;
/** Helm no longer sets `.Release.Time`, and `date` takes that for now. */
const CLOCK = /(?<![\w.$])now\b|(?<![\w)])\$?\.Release\.Time\b(?!\.)/g;
const ORDER = /(?<![\w.$])(?:keys|values)\b/g;
const ORDER_IS_UNSEEN = /^-?\s*(?:else\s+)?if\b|(?<![\w.$])(?:sortAlpha|len|has|empty|fail)\b/;
const FEW_OUTCOMES = /(?<![\w.$])(?:randInt\b|ago\b|rand[A-Z]\w*(?= +[1-4]\b))/g;
const ANY_HAZARD = new RegExp(
  [RANDOM, LOOKUP, UPGRADE, CLOCK, ORDER, FEW_OUTCOMES].map(({ source }) => source).join('|'),
);
/** Differs from now in every part of a date and a time. */
const ANOTHER_TIME = '(now | dateModify "9605h7m11s")';

/** Errs towards yes: a hazard that is not there costs time, and one that is missed rotates a password. */
export function hazardsOf(templates: readonly Template[]): Hazards {
  const actions = reachableActions(templates).filter((action) => ANY_HAZARD.test(action));
  const calls = actions.map(codeOf);
  const finds = (pattern: RegExp, code: string): boolean => code.search(pattern) !== -1;
  const order = calls.some((code) => finds(ORDER, code) && chancesIn(code).includes(ORDER));
  return {
    random: actions.some((action) => RANDOM.test(action)),
    clock: calls.some((code) => finds(CLOCK, code)),
    order,
    chance: order || calls.some((code) => finds(FEW_OUTCOMES, code) && chancesIn(code).includes(FEW_OUTCOMES)),
    lookup: calls.some((code) => finds(LOOKUP, code)),
    upgrade: calls.some((code) => finds(UPGRADE, code)),
  };
}

/** The same template at another time, since two renders on one day agree on the date. */
export function atAnotherTime(text: string): string {
  return replaceCalls(text, () => [CLOCK], ANOTHER_TIME);
}

/** The same template, except that it fails as soon as it leaves something to chance. */
export function withChanceForbidden(text: string): string {
  return replaceCalls(text, chancesIn, 'fail');
}

/** The same template, with each password in place of its salted hash. */
export function withoutSalt(text: string): string {
  return replaceCalls(text, () => [SALTED_HASH], 'cat');
}

function chancesIn(code: string): RegExp[] {
  // Several short random values together have many outcomes.
  const isMany = code.split('rand').length > 3;
  return [...(ORDER_IS_UNSEEN.test(code) ? [] : [ORDER]), ...(isMany ? [] : [FEW_OUTCOMES])];
}
