import { toJson } from '../../manifest/write.ts';
import type { Selector } from '../../memory/admin/find.ts';
import { findRecords } from '../../memory/admin/find.ts';
import { type Summary, summarize } from '../../memory/admin/summary.ts';
import type { Store } from '../../memory/stores/store.ts';
import type { Outcome } from '../output.ts';
import { type Cell, line, table } from '../text/terminal.ts';

const HEADINGS = [
  'APPLICATION',
  'NAMESPACE',
  'CHART',
  'RELEASE',
  'PROJECT',
  'VALUES',
  'RENDERS',
  'SERVED',
  'CERTIFICATES',
];

export async function list(
  store: Store,
  selector: Selector,
  { output: format, warnDays }: { output: 'text' | 'json'; warnDays?: number },
): Promise<Outcome> {
  const { records, problems } = await findRecords(store, selector);
  const identities = records.map((record) => summarize(record, Date.now(), warnDays));
  const needsCare =
    problems.length > 0 || identities.some(({ certificates }) => certificates.some((each) => each.needsRenewal));
  return {
    output: format === 'json' ? `${toJson({ identities, problems })}\n` : asText(identities, problems),
    exitCode: needsCare ? 1 : 0,
  };
}

function asText(identities: readonly Summary[], problems: readonly string[]): string {
  if (identities.length + problems.length === 0) return 'Nothing is remembered.\n';
  const rows = [HEADINGS.map((heading): Cell => [heading, 'bold']), ...identities.map(rowOf)];
  return table(rows) + problems.map((problem) => line([[problem, 'red']])).join('');
}

function rowOf(summary: Summary): Cell[] {
  const { app, namespace, chart, release, project, values, renders, lastServed, movedTo, certificates } = summary;
  const day = (time = '-'): string => time.slice(0, 10);
  const due = certificates.find(({ needsRenewal }) => needsRenewal);
  const expiry: Cell = due
    ? [`expire ${day(due.expires)}; renders fail from ${day(due.rendersFailFrom)}`, 'red']
    : certificates[0]
      ? `expire ${day(certificates[0].expires)}`
      : '-';
  const served = movedTo ? `moved to ${movedTo.app}` : day(lastServed);
  return [app, namespace, chart, release, project, String(values), String(renders), served, expiry];
}
