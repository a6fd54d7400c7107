import { VARYING_FUNCTIONS, type VaryingFunction } from './call.ts';

// The named templates that rewritten calls go through. Each is given a map whose "call" is the site, the loops' items
// and the arguments. It leaves the result under "out", and prints that key.

export const QUESTION_API = 'unflap/v1';

const argument = (index: number): string => `(index .call ${index + 2})`;
const argumentList = (count: number): string[] => Array.from({ length: count }, (_, index) => argument(index));
const returning = (expression: string): string => `{{ $_ := set . "out" (${expression}) }}out`;
const TIME_LAYOUT = '"2006-01-02T15:04:05.999999999Z07:00"';

/** Helm sends only `lookup` to the outside, so a question travels as the name of an object. */
function ask(question: string): string {
  return `(lookup "${QUESTION_API}" "Question" "" (${question} | toJson | b64enc | replace "/" "_"))`;
}

function callQuestion(name: string, args: readonly string[]): string {
  return `dict "call" "${name}" "site" (first .call) "item" (include "unflap.items" .) "step" (include "unflap.step" .) "args" (list ${args.join(' ')})`;
}

/** Leaves the answer in `$result`. With none, it runs the real function and reports what that gave. */
function answered(name: VaryingFunction, args: readonly string[]): string {
  // An authority may be one of our maps, where Sprig wants its own type.
  const authority = `(buildCustomCert (b64enc ${argument(4)}.Cert) (b64enc ${argument(4)}.Key))`;
  const real = [name, ...(name.startsWith('genSigned') ? args.with(4, authority) : args)].join(' ');
  const made = isCertificate(name) ? 'dict "Cert" $made.Cert "Key" $made.Key' : 'dict "value" (toString $made)';
  return (
    `{{ $result := ${ask(callQuestion(name, args))}.result }}{{ if not $result }}` +
    `{{ $made := ${name === 'now' ? `dateInZone ${TIME_LAYOUT} now "UTC"` : real} }}{{ $result = ${made} }}` +
    `{{ $_ := ${ask('dict "made" $result')} }}{{ end }}`
  );
}

function isCertificate(name: string): boolean {
  return name.startsWith('gen') && name !== 'genPrivateKey';
}

const ARGUMENT_COUNTS: Record<VaryingFunction, number> = {
  ...{ randAlphaNum: 1, randAlpha: 1, randAscii: 1, randNumeric: 1, randBytes: 1, randInt: 2, uuidv4: 0, shuffle: 1 },
  ...{ now: 0, bcrypt: 1, encryptAES: 2, genPrivateKey: 1, genCA: 2, genCAWithKey: 3 },
  ...{ genSelfSignedCert: 4, genSelfSignedCertWithKey: 5, genSignedCert: 5, genSignedCertWithKey: 6 },
};

const NOW = `(toDate ${TIME_LAYOUT} $result.value).Local`;

function varying(name: VaryingFunction): [count: number, body: string] {
  const args = argumentList(ARGUMENT_COUNTS[name]);
  // A function that costs nothing runs in any case, so that it refuses the arguments that it would refuse natively.
  const check = /^rand|^shuffle/.test(name) ? `{{ $_ := ${[name, ...args].join(' ')} }}` : '';
  const result = name === 'now' ? NOW : name === 'randInt' ? 'atoi $result.value' : '$result.value';
  return [args.length, check + answered(name, args) + returning(isCertificate(name) ? '$result' : result)];
}

/** Sprig's date functions take anything that is no time for the present. */
function dated(name: string, count: number, position: number): [count: number, body: string] {
  const args = argumentList(count);
  const isTime = `has (typeOf ${argument(position)}) (list "time.Time" "*time.Time" "int" "int32" "int64")`;
  const otherwise = answered('now', []) + returning([name, ...args.with(position, NOW)].join(' '));
  return [count, `{{ if ${isTime} }}${returning([name, ...args].join(' '))}{{ else }}${otherwise}{{ end }}`];
}

/** Leaves a map's keys in `$order`. */
function ordered(map: string): string {
  const isReversed = `${ask('dict "call" "keys" "site" (first $.call)')}.isReversed`;
  return `{{ $order := keys ${map} | sortAlpha }}{{ if gt (len $order) 1 }}{{ if ${isReversed} }}{{ $order = reverse $order }}{{ end }}{{ end }}`;
}

const SINCE = `${NOW}.Sub (dateInZone ${TIME_LAYOUT} ${argument(0)} "UTC" | toDate ${TIME_LAYOUT})`;
const VARYING_NAMES = [...VARYING_FUNCTIONS, 'htpasswd', 'keys', 'values', 'lookup', 'ago', 'durationRound'];
const DATED_NAMES = ['date', 'htmlDate', 'dateInZone', 'date_in_zone', 'htmlDateInZone'];

/** The functions that make a chart worth rewriting. */
export const INTERCEPTED = `(?:${[...VARYING_NAMES, ...DATED_NAMES].join('|')})`;

const WRAPPERS: Record<string, [count: number | undefined, body: string]> = {
  ...Object.fromEntries(VARYING_FUNCTIONS.map((name) => [name, varying(name)])),
  htpasswd: [
    2,
    `{{ if contains ":" ${argument(0)} }}${returning(`htpasswd ${argument(0)} ${argument(1)}`)}{{ else }}` +
      `${answered('bcrypt', [argument(1)])}${returning(`print ${argument(0)} ":" $result.value`)}{{ end }}`,
  ],
  date: dated('date', 2, 1),
  htmlDate: dated('htmlDate', 1, 0),
  dateInZone: dated('dateInZone', 3, 1),
  date_in_zone: dated('date_in_zone', 3, 1),
  htmlDateInZone: dated('htmlDateInZone', 2, 0),
  ago: [
    1,
    `{{ if has (typeOf ${argument(0)}) (list "time.Time" "int" "int64") }}${answered('now', [])}` +
      `${returning(`((${SINCE}).Round 1000000000).String`)}{{ else }}${returning('"0s"')}{{ end }}`,
  ],
  durationRound: [
    1,
    `{{ if typeIs "time.Time" ${argument(0)} }}${answered('now', [])}${returning(`durationRound (${SINCE}).Nanoseconds`)}` +
      `{{ else }}${returning(`durationRound ${argument(0)}`)}{{ end }}`,
  ],
  // Go gives a map's keys in any order, so either sorted one is among its answers.
  keys: [
    undefined,
    `{{ $keys := list }}{{ range $map := slice .call 2 }}${ordered('$map')}{{ $keys = concat $keys $order }}{{ end }}` +
      returning('toStrings $keys'),
  ],
  values: [
    1,
    `{{ $values := list }}${ordered(argument(0))}` +
      `{{ range $order }}{{ $values = append $values (index (index $.call 2) .) }}{{ end }}${returning('$values')}`,
  ],
  lookup: [4, returning(`${ask(callQuestion('lookup', argumentList(4)))}.found`)],
  tpl: [
    2,
    `{{ $text := ${argument(0)} }}{{ if contains "{{" $text }}` +
      `{{ if regexMatch \`(?:^|[^\\w.$])(?:${INTERCEPTED}|tpl)\\b\` $text }}` +
      `{{ $text = ${ask('dict "template" $text "site" (first .call)')}.text }}{{ end }}{{ end }}` +
      returning(`tpl $text ${argument(1)}`),
  ],
};

export const WRAPPED_FUNCTIONS: readonly string[] = Object.keys(WRAPPERS);

/** A loop's item goes by its key, its text or its name. Its number changes when another item is removed. */
const ITEMS =
  '{{ range index .call 1 }}{{ $item := index . 1 }}{{ if kindIs "string" (first .) }}{{ first . }}/' +
  '{{ else if kindIs "string" $item }}{{ $item }}/{{ else if typeIs "map[string]interface {}" $item }}' +
  '{{ with coalesce $item.name $item.username $item.user $item.id }}{{ . }}/{{ end }}{{ end }}{{ end }}';

const STEP = '{{ with last (index .call 1) }}{{ if typeIs "int" (last .) }}{{ last . }}{{ end }}{{ end }}';

/** The file to add to a chart's templates. */
export function wrapperTemplates(): string {
  const definitions = Object.entries(WRAPPERS).map(([name, [count, body]]) => {
    const wrongCount = `{{ if ne (len .call) ${Number(count) + 2} }}{{ fail "wrong number of args for ${name}" }}{{ end }}`;
    return `{{ define "unflap.${name}" }}${count === undefined ? '' : wrongCount}${body}{{ end }}\n`;
  });
  return `${definitions.join('')}{{ define "unflap.items" }}${ITEMS}{{ end }}\n{{ define "unflap.step" }}${STEP}{{ end }}\n`;
}
