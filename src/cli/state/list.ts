import { toJson } from '../../manifest/write.ts';
import { findRecords, type Selector } from '../../memory/admin/find.ts';
import { type Summary, summarize } from '../../memory/admin/summary.ts';
import type { Memory } from '../../memory/settings.ts';
import type { Outcome } from '../output.ts';
import { type Cell, line, table } from '../text/terminal.ts';

const HEADINGS = ['APPLICATION', 'NAMESPACE', 'CHART', 'RELEASE', 'PROJECT', 'VALUES', 'CERTIFICATES', 'NOTE'];

export async function list(
  memory: Required<Memory>,
  selector: Selector,
  { output, warnDays }: { output: 'text' | 'json'; warnDays?: number },
): Promise<Outcome> {
  const { records, problems } = await findRecords(await memory.openStore(), selector);
  const identities = records.map((record) => summarize(record, Date.now(), warnDays));
  const needsCare =
    problems.length > 0 || identities.some(({ certificates }) => certificates.some((each) => each.needsRenewal));
  return {
    output: output === 'json' ? `${toJson({ identities, problems })}\n` : asText(identities, problems),
    exitCode: needsCare ? 1 : 0,
  };
}

function asText(identities: readonly Summary[], problems: readonly string[]): string {
  if (identities.length + problems.length === 0) return 'Nothing is remembered.\n';
  const rows = [HEADINGS.map((heading): Cell => [heading, 'bold']), ...identities.map(rowOf)];
  return table(rows) + problems.map((problem) => line([[problem, 'red']])).join('');
}

function rowOf({
  app,
  namespace,
  chart,
  release,
  project,
  values,
  movedTo,
  isImportPending,
  certificates,
}: Summary): Cell[] {
  const due = certificates.find(({ needsRenewal }) => needsRenewal);
  const first = due ?? certificates[0];
  const fate = first?.rendersFailFrom
    ? `renders fail from ${first.rendersFailFrom.slice(0, 10)}`
    : 'renewed by a render';
  const expiry = first ? `expire ${first.expires.slice(0, 10)}; ${fate}` : '-';
  const note = movedTo
    ? `moved to ${movedTo.app}; renders under this name fail`
    : isImportPending
      ? 'waits for its next render'
      : '';
  return [app, namespace, chart, release, project, String(values), due ? [expiry, 'red'] : expiry, note];
}
