import type { ExplainedChange, ExplainedObject, ExplainReport } from '../../explain/explain.ts';
import { count } from '../../support/count.ts';
import { type Cell, heading, line, showValue, table, wrap } from './terminal.ts';

export function formatExplanation({ objects, objectCount }: ExplainReport): string {
  const changed = objects.filter(({ changes }) => changes.length > 0);
  const changeCount = changed.reduce((sum, { changes }) => sum + changes.length, 0);
  const total = count(objectCount, 'object');
  const summary = changeCount
    ? `${count(changeCount, 'change')} to ${changed.length} of ${total}.`
    : `No changes to ${total}.`;
  return [...objects.map(describeObject), line([[summary, 'bold']])].join('\n');
}

function describeObject(explained: ExplainedObject): string {
  const causes = explained.causes.map(
    ({ path, message }) =>
      line([['cause', 'yellow'], path], 2) +
      table(
        wrap(message, 4).map((text) => [text]),
        4,
      ),
  );
  const reasons = new Map(explained.changes.map(({ rule, reason }) => [rule, reason]));
  const byRule = [...reasons].map(([rule, reason]) => {
    const rows = explained.changes.filter((change) => change.rule === rule).map(toRow);
    return (
      line(
        [
          [rule, 'cyan'],
          [reason, 'dim'],
        ],
        2,
      ) + table(rows, 4)
    );
  });
  return [heading(explained), ...causes, ...byRule].join('');
}

function toRow({ path, before, after }: ExplainedChange): Cell[] {
  return [path, [showValue(before), 'red'], '→', [showValue(after), 'green']];
}
