import { diffArrays } from 'diff';
import { isFields, type Value } from '../../manifest/value.ts';
import { toJson } from '../../manifest/write.ts';
import { parseYaml } from '../../manifest/yaml.ts';
import { groupBy } from '../../support/group-by.ts';
import { essenceOf, fromBase64, linesOf, toBase64, tokensOf, without } from './text.ts';

/** Random text has shorter runs in common by chance. */
const SHORTEST_WORDING = { atEdge: 2, inside: 5 };
export const SHORTEST_GENERATED_WORD = 6;
const MOST_DIFFERING_TOKENS = 1000;

/**
 * A field's fresh value, with what was generated in it taken from `kept`, an earlier value of that field. What is the
 * same in `fresh` and `twin` was not generated, and stays. So does a line that is new. Undefined where it is not
 * clear what to take.
 */
export function carry(fresh: Value, twin: Value, kept: Value): Value | undefined {
  if (typeof fresh === 'string' && typeof twin === 'string' && typeof kept === 'string') {
    return carryText(fresh, twin, kept);
  }
  if (typeof fresh !== 'object' || fresh === null) return kept;
  const lines = carryLines(itemsOf(fresh), itemsOf(twin), itemsOf(kept));
  return lines && parseYaml(Array.isArray(fresh) ? `[${lines}]` : `{${lines}}`, { file: 'a generated field' });
}

function itemsOf(value: Value): string[] {
  if (isFields(value)) return Object.entries(value).map(([key, item]) => `${toJson(key)}:${toJson(item)}`);
  return Array.isArray(value) ? value.map(toJson) : [];
}

function carryText(fresh: string, twin: string, kept: string): string | undefined {
  const [freshText, twinText] = [fromBase64(fresh), fromBase64(twin)];
  if (freshText !== undefined && twinText !== undefined) {
    const keptText = fromBase64(kept) ?? kept;
    const text = carryText(freshText, twinText, keptText);
    return text === keptText ? kept : text && toBase64(text);
  }
  const [freshLines, twinLines] = [linesOf(fresh), linesOf(twin)];
  // An imported value need not look like a generated one.
  if (isAllGenerated(freshLines, twinLines)) return kept;
  return carryLines(freshLines, twinLines, linesOf(kept))?.join('');
}

function isAllGenerated(fresh: readonly string[], twin: readonly string[]): boolean {
  const repeated = new Set(twin);
  return fresh.every(
    (line, index) => !line.trim() || (!repeated.has(line) && wordingOf(line, twin[index] ?? '').join('') === ''),
  );
}

interface Line {
  readonly index: number;
  readonly text: string;
}

function carryLines(fresh: string[], twin: string[], kept: string[]): string[] | undefined {
  const generated = differingLines(fresh, twin);
  const twins = differingLines(twin, fresh);
  if (generated.length !== twins.length) return undefined;
  const lines = generated.map((line, place) => {
    const other = twins[place]?.text ?? '';
    return { ...line, twin: other, wording: wordingOf(line.text, other) };
  });
  const result = [...fresh];
  const stable = without(
    fresh,
    generated.map(({ text }) => text),
  );
  let candidates = without(kept, stable);

  // The most specific wording chooses first, so that `key` does not take the line of `key2`.
  const groups = [...groupBy(lines, ({ wording }) => toJson(wording))].sort(([a], [b]) => b.length - a.length);
  const reworded = groups.flatMap(([, group]) => {
    const matches = candidates.filter((candidate) => hasWording(candidate, group[0]?.wording ?? []));
    if (matches.length !== group.length) return group;
    for (const [place, { index, text }] of group.entries()) result[index] = withLineEndOf(text, matches[place] ?? '');
    candidates = without(candidates, matches);
    return [];
  });
  if (candidates.length === 0) return result;
  if (candidates.length < reworded.length) return undefined;
  for (const { index, text, twin: other } of reworded) {
    const spliced = spliceWords(text, other, candidates);
    if (spliced === undefined) return undefined;
    result[index] = spliced;
  }
  return result;
}

/** A line that only lists its words in another order holds nothing generated. */
function differingLines(lines: readonly string[], others: readonly string[]): Line[] {
  const numbered = (texts: readonly string[]): Line[] => texts.map((text, index) => ({ index, text }));
  const [own, other] = [numbered(lines), numbered(others)];
  const exactly = ({ text }: Line): string => text;
  const inAnyOrder = ({ text }: Line): string => essenceOf(text, { order: true });
  return without(without(own, other, exactly), without(other, own, exactly), inAnyOrder);
}

function withLineEndOf(model: string, line: string): string {
  return line.replace(/\n$/, '') + (model.endsWith('\n') ? '\n' : '');
}

/** The text before, between and after what was generated in a line. The first and the last can be empty. */
function wordingOf(fresh: string, twin: string): string[] {
  const changes = diffArrays(tokensOf(fresh), tokensOf(twin), { maxEditLength: MOST_DIFFERING_TOKENS }) ?? [];
  const runs = changes.map(({ added, removed, value }, index) => {
    const [isFirst, isLast] = [index === 0, index === changes.length - 1];
    if (added || removed || value.join('').length < SHORTEST_WORDING[isFirst || isLast ? 'atEdge' : 'inside'])
      return '';
    // Two passwords can start or end with the same punctuation.
    const isWord = (token: string): boolean => /[A-Za-z\d]/.test(token);
    if (!value.some(isWord)) return '';
    return value.slice(isFirst ? 0 : value.findIndex(isWord), value.findLastIndex(isWord) + 1).join('');
  });
  return [runs[0] ?? '', ...runs.slice(1).filter(Boolean)];
}

function hasWording(line: string, [start = '', ...rest]: readonly string[]): boolean {
  let offset = start.length;
  return (
    line.startsWith(start) &&
    rest.every((text) => {
      const found = line.indexOf(text, offset);
      offset = found + text.length;
      return found !== -1;
    })
  );
}

/** For a line that really changed around its generated words: each is known by its length and the character before it. */
function spliceWords(fresh: string, twin: string, candidates: readonly string[]): string | undefined {
  const [tokens, twinTokens] = [tokensOf(fresh), tokensOf(twin)];
  if (tokens.length !== twinTokens.length) return undefined;
  const signed = (line: string[]): (Line & { sign: string })[] =>
    line.map((text, index) => ({ index, text, sign: `${line[index - 1]?.at(-1)} ${text.length}` }));
  const generated = signed(tokens).filter(({ text, index }) => text !== twinTokens[index]);
  if (generated.some(({ text }) => text.length < SHORTEST_GENERATED_WORD)) return undefined;
  const known = new Set(tokens);
  const foreign = candidates.flatMap((line) => signed(tokensOf(line))).filter(({ text }) => !known.has(text));
  const earlier = groupBy(foreign, ({ sign }) => sign);
  for (const [sign, words] of groupBy(generated, (word) => word.sign)) {
    const matches = earlier.get(sign);
    if (matches?.length !== words.length) return undefined;
    for (const [place, { index }] of words.entries()) tokens[index] = matches[place]?.text ?? '';
  }
  return tokens.join('');
}
