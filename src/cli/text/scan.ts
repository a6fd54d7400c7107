import { SCAN_VERDICTS, type ScannedApplication, type ScanReport, type ScanVerdict } from '../../fleet/scan.ts';
import { count } from '../../support/count.ts';
import { formatDiff } from './diff.ts';
import { type Cell, line, printable, prose, type Tone, table } from './terminal.ts';

const VERDICTS: Record<ScanVerdict, readonly [string, Tone]> = {
  'needs-decision': ['needs a decision', 'red'],
  'unflap-fixes': ['unflap fixes it', 'yellow'],
  unreadable: ['could not be read', 'red'],
  drift: ['real drift', 'cyan'],
  settles: ['settles', 'green'],
};
const HEADINGS = ['Application', 'Verdict', 'Next', 'Causes'];
const LONGEST_CAUSES = 160;

export function formatScan(report: ScanReport, isDetailed: boolean): string {
  if (isDetailed) return report.applications.map(formatDetail).join('\n');
  const rows = report.applications.map((each): Cell[] => [
    each.name,
    VERDICTS[each.verdict],
    each.next ?? '',
    briefly(each),
  ]);
  const headings = HEADINGS.map((heading): Cell => [heading.toUpperCase(), 'bold']);
  return `${table([headings, ...rows])}\n${closingLines(report)
    .map((text) => prose(text, 0))
    .join('')}`;
}

export function scanAsMarkdown(report: ScanReport): string {
  const row = (cells: readonly string[]): string => `| ${cells.join(' | ')} |\n`;
  const rows = report.applications
    .filter(({ verdict }) => verdict !== 'settles')
    .map((each) => row([each.name, VERDICTS[each.verdict][0], each.next ?? '', briefly(each)].map(asText)));
  const head = rows.length > 0 ? [row(HEADINGS), row(HEADINGS.map(() => '---'))] : [];
  return `${closingLines(report).map(asText).join('\n\n')}\n${['\n', ...head, ...rows].join('').trimEnd()}\n`;
}

/** A name or an error must not become markup, a link or a mention. */
function asText(text: string): string {
  return printable(text).replace(/[\\`*_[\]<>|&~#@$]|:(?=\/\/)/g, (character) => `&#${character.charCodeAt(0)};`);
}

function briefly({ causes, notCompared }: ScannedApplication): string {
  const text = causes.map((cause) => cause.text.replace(/\s+/g, ' ')).join('; ');
  const shortened = text.length > LONGEST_CAUSES ? `${text.slice(0, LONGEST_CAUSES - 1)}…` : text;
  return `${shortened}${notCompared ? ' [not compared with live objects]' : ''}`.trim();
}

function closingLines({ applications, totals }: ScanReport): string[] {
  const parts = SCAN_VERDICTS.filter((verdict) => totals[verdict] > 0).map(
    (verdict) => `${VERDICTS[verdict][0]}: ${totals[verdict]}`,
  );
  const reasons = new Set(applications.flatMap(({ notCompared }) => notCompared ?? []));
  return [
    `${count(applications.length, 'Application')} (${parts.join(', ')}).`,
    ...[...reasons].map((reason) => `Some were not compared with live objects: ${reason}`),
  ];
}

function formatDetail({ name, verdict, causes, next, notCompared, diff }: ScannedApplication): string {
  return [
    line([[name, 'bold'], VERDICTS[verdict]]),
    ...causes.flatMap(({ text }) => text.split('\n')).map((text) => prose(text, 2)),
    notCompared ? prose(`It was not compared with live objects: ${notCompared}`, 2) : '',
    diff ? `\n${formatDiff(diff)}` : '',
    next?.startsWith('unflap adopt') ? line([`Next: ${next}`]) : '',
  ].join('');
}
