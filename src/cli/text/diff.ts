import type {
  ApplicationDiff,
  ArgoCdStatus,
  Difference,
  DiffReport,
  ObjectDiff,
  ObjectStatus,
  Remedy,
  Verdict,
} from '../../diff/report.ts';
import type { Value } from '../../manifest/value.ts';
import { toYaml } from '../../manifest/write.ts';
import { count } from '../../support/count.ts';
import { groupBy } from '../../support/group-by.ts';
import { MODE_NAMES } from './modes.ts';
import { type Cell, heading, line, prose, showValue, snippet, type Tone, table } from './terminal.ts';

const TONES: Record<Difference['class'], Tone> = {
  fails: 'red',
  stuck: 'red',
  drift: 'red',
  managed: 'yellow',
  generated: 'cyan',
  noise: 'dim',
};
const SHOWS: Record<ArgoCdStatus, string> = {
  synced: 'Argo CD shows Synced',
  'out-of-sync': 'Argo CD shows OutOfSync',
  'sync-fails': 'the sync fails',
  'diff-fails': 'Argo CD cannot compare it, and shows Unknown',
};
const VERDICTS: Record<Verdict, string> = {
  settles: 'It stays Synced without unflap.',
  'unflap-fixes': 'A sync through unflap fixes that.',
  drift: 'Git and the cluster really differ.',
  'needs-decision': 'It needs a decision: a sync will not settle it, with or without unflap.',
};
const MOST_LINES = 8;
const LONGEST_LINE = 160;

export function formatDiff({ objects, applications }: DiffReport): string {
  const shown = objects.filter(({ status, differences }) => ['missing', 'extra'].includes(status) || differences[0]);
  const configuration = applications.flatMap(({ remedies }) => remedies).map((remedy) => formatRemedy(remedy, 0));
  return [
    ...shown.map(formatObject),
    ...configuration,
    summary(objects) + applications.map(formatVerdict).join(''),
  ].join('\n');
}

function formatVerdict({ name, mode, argoCd, verdict }: ApplicationDiff): string {
  return line([
    [`${name ? `${name}: with` : 'With'} ${MODE_NAMES[mode]}, ${SHOWS[argoCd]}. ${VERDICTS[verdict]}`, 'bold'],
  ]);
}

function formatObject(about: ObjectDiff): string {
  const { status, notes, differences, remedies } = about;
  const label: Cell = status === 'missing' || status === 'extra' ? [status, 'red'] : ['note', 'yellow'];
  const noise = differences.filter((difference) => difference.class === 'noise');
  return [
    heading(about),
    ...notes.map((note) => line([label, note], 2)),
    formatRemedies(remedies),
    ...differences.filter((difference) => difference.class !== 'noise').map(formatDifference),
    ...[...groupBy(noise, ({ rule, reason }) => `${rule} ${reason}`).values()].map(formatNoise),
  ].join('');
}

function formatDifference(difference: Difference): string {
  const { desired, live, path, reason, hidden, remedies } = difference;
  const rows = [
    ...excerpt(desired, live).map((text, index): Cell[] => [index ? '' : 'Git', [text, 'green']]),
    ...excerpt(live, desired).map((text, index): Cell[] => [index ? '' : 'live', [text, 'red']]),
  ];
  const title = line([[difference.class, TONES[difference.class]], path], 2);
  const why = prose(hidden ? `${reason} Argo CD does not show this.` : reason, 4);
  // The suggested configuration is printed once, at the end.
  const own = remedies.map((remedy, index) => (remedy.config && index === 0 ? { ...remedy, text: '' } : remedy));
  return title + (path && difference.class !== 'generated' ? table(rows, 4) : '') + why + formatRemedies(own);
}

/** The differences that one rule removes. */
function formatNoise(noise: readonly Difference[]): string {
  const { rule, reason } = noise[0] as Difference;
  const title = line([['noise', TONES.noise], `removed by the rule ${rule}`], 2) + prose(reason, 4);
  const rows = noise.map(({ path, desired, live }) => [`Git ${showValue(desired)}`, `live ${showValue(live)}`, path]);
  return title + table(rows, 4) + formatRemedies(noise.flatMap(({ remedies }) => remedies));
}

function formatRemedies(remedies: readonly Remedy[]): string {
  return [...new Set(remedies.map((remedy) => formatRemedy(remedy, 4)))].join('');
}

function formatRemedy({ title, text }: Remedy, indent: number): string {
  return prose(title, indent) + (text && snippet(text, indent + 2));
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
  // Drop list dashes: they mark an item's first key, and the API server orders keys differently.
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
  const aside = noise > 0 ? ` It removes ${count(noise, 'difference')} as noise.` : '';
  return line([
    `${count(objects.length, 'object')}${noise > 0 ? ', under unflap' : ''}${counts.length > 0 ? `: ${counts.join(', ')}` : ''}.${aside}`,
  ]);
}
