import type { Difference, DiffReport, ObjectDiff, ObjectStatus } from '../../diff/report.ts';
import type { Value } from '../../manifest/value.ts';
import { toYaml } from '../../manifest/write.ts';
import { count } from '../../support/count.ts';
import { type Cell, heading, line, showValue, snippet, type Tone, table } from './terminal.ts';

const TONES: Record<Difference['class'], Tone> = { drift: 'red', managed: 'yellow', noise: 'dim' };
const MOST_LINES = 8;
const LONGEST_LINE = 160;

export function formatDiff({ objects }: DiffReport): string {
  const shown = objects.filter(({ status, differences }) => ['missing', 'extra'].includes(status) || differences[0]);
  return [...shown.map(formatObject), summary(objects)].join('\n');
}

function formatObject(about: ObjectDiff): string {
  const { status, notes, differences } = about;
  const label: Cell = differences.length > 0 ? ['note', 'yellow'] : [status, 'red'];
  const noise = differences.filter((difference) => difference.class === 'noise');
  const byRule = [...new Set(noise.map(({ rule }) => rule))].map((name) => noise.filter(({ rule }) => rule === name));
  return [
    heading(about),
    ...notes.map((note) => line([label, note], 2)),
    ...differences.filter((difference) => difference.class !== 'noise').map(formatDifference),
    ...byRule.map(formatNoise),
  ].join('');
}

function formatDifference(difference: Difference): string {
  const { desired, live, path, reason } = difference;
  const rows = [
    ...excerpt(desired, live).map((text, index): Cell[] => [index ? '' : 'Git', [text, 'green']]),
    ...excerpt(live, desired).map((text, index): Cell[] => [index ? '' : 'live', [text, 'red']]),
  ];
  const title = line([[difference.class, TONES[difference.class]], path], 2);
  return title + table(rows, 4) + line([reason], 4) + formatRemedies([difference]);
}

/** The noise of one rule. */
function formatNoise(noise: readonly Difference[]): string {
  const title = line([['noise', TONES.noise], `removed by ${noise[0]?.rule}: ${noise[0]?.reason}`], 2);
  const rows = noise.map(({ path, desired, live }) => [`Git ${showValue(desired)}`, `live ${showValue(live)}`, path]);
  return title + table(rows, 4) + formatRemedies(noise);
}

function formatRemedies(differences: readonly Difference[]): string {
  const remedies = differences.flatMap((difference) => difference.remedies);
  return [...new Set(remedies)].map(({ title, text }) => line([title], 4) + snippet(text, 6)).join('');
}

/** A short value whole. Of a long one, the lines that the other side lacks. */
function excerpt(value: Value | undefined, other: Value | undefined): string[] {
  if ([value, other].every((side) => !showValue(side).endsWith('…')) || value === undefined) return [showValue(value)];
  const others = new Set(linesOf(other));
  const own = linesOf(value).filter((text) => !others.has(text));
  if (own.length === 0) return [showValue(value)];
  const more = own.length > MOST_LINES ? [`… and ${count(own.length - MOST_LINES, 'more line')}`] : [];
  const shortened = own
    .slice(0, MOST_LINES)
    .map((text) => (text[LONGEST_LINE] ? `${text.slice(0, LONGEST_LINE)}…` : text));
  return [...shortened, ...more];
}

function linesOf(value: Value = ''): string[] {
  // The dash goes to an item's first key, and the server orders keys its own way.
  return typeof value === 'string'
    ? value.split('\n')
    : toYaml(value)
        .trim()
        .replace(/^ *(?:- )*/gm, '')
        .split('\n');
}

function summary(objects: readonly ObjectDiff[]): string {
  const statuses: ObjectStatus[] = ['synced', 'out-of-sync', 'missing', 'extra', 'skipped'];
  const counts = statuses
    .map((name) => ({ name, amount: objects.filter(({ status }) => status === name).length }))
    .filter(({ amount }) => amount > 0)
    .map(({ name, amount }) => `${amount} ${name.replaceAll('-', ' ')}`);
  const noise = objects.flatMap(({ differences }) => differences).filter((each) => each.class === 'noise').length;
  const aside = noise > 0 ? ` unflap removes ${count(noise, 'difference')} as noise.` : '';
  return line([`${count(objects.length, 'object')}${counts.length > 0 ? `: ${counts.join(', ')}` : ''}.${aside}`]);
}
