import type { CheckReport, Finding } from '../../findings/check.ts';
import type { Severity } from '../../findings/diagnosis.ts';
import { formatId } from '../../manifest/identity.ts';
import { count } from '../../support/count.ts';
import { type Cell, heading, line, printable, snippet, type Tone, table, wrap } from './terminal.ts';

const MARGIN = '  problem  '.length;
const TONES: Record<Severity, Tone> = { error: 'red', warning: 'yellow', notice: 'cyan' };

/** Findings of one object that differ only in their path are printed as one. */
export function findingsAsText({ findings, objectCount }: CheckReport): string {
  const alike = new Map<string, [Finding, ...Finding[]]>();
  for (const finding of findings) {
    const key = JSON.stringify({ ...finding, path: undefined, origin: finding.origin.file });
    if (!alike.get(key)?.push(finding)) alike.set(key, [finding]);
  }
  return [...[...alike.values()].map(describe), summarize(findings, objectCount)].join('\n');
}

function describe(findings: [Finding, ...Finding[]]): string {
  const [first] = findings;
  const { severity, name, message, consequence, remedy } = first;
  const labelled = (label: string, lines: string[]): Cell[][] =>
    lines.map((text, index) => [[index === 0 ? label : '', 'dim'], text]);
  const fields = findings.flatMap(({ path, origin }) => {
    return path ? [origin.line === first.origin.line ? path : `${path} (line ${origin.line})`] : [];
  });
  const rows: Cell[][] = [
    [
      [severity, TONES[severity]],
      [name, 'bold'],
    ],
    ...labelled('field', fields),
    ...labelled('problem', wrap(message, MARGIN)),
    ...labelled('effect', wrap(consequence, MARGIN)),
    ...labelled('remedy', wrap(remedy.text, MARGIN)),
  ];
  return heading(first) + table(rows, 2) + snippet(remedy.snippet, MARGIN + 2);
}

function summarize(findings: readonly Finding[], objectCount: number): string {
  const counts = Object.keys(TONES).flatMap((severity) => {
    const amount = findings.filter((finding) => finding.severity === severity).length;
    return amount ? [count(amount, severity)] : [];
  });
  return line([[`${counts.join(', ') || 'Nothing found'} in ${count(objectCount, 'object')}.`, 'bold']]);
}

/** One GitHub Actions workflow command for each finding. */
export function findingsAsAnnotations({ findings }: CheckReport): string {
  return findings.map(toAnnotation).join('');
}

function toAnnotation({ severity, name, object, origin, path, message, consequence, remedy }: Finding): string {
  const properties = Object.entries({ file: origin.file, line: origin.line, title: `${name}: ${formatId(object)}` })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${escapeData(String(value)).replace(/[:,]/g, encodeURIComponent)}`);
  const body = [path ? `${path}: ${message}` : message, consequence, remedy.text, remedy.snippet.trimEnd()];
  return `::${severity} ${properties.join(',')}::${escapeData(body.join('\n'))}\n`;
}

function escapeData(text: string): string {
  return printable(text.replace(/[%\r\n]/g, encodeURIComponent));
}
