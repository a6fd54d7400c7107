import { type ExplainedChange, type ExplainedObject, type ExplainReport, explain } from '../../explain/explain.ts';
import { toJson } from '../../manifest/write.ts';
import { count } from '../../support/count.ts';
import { type Command, choose, defineCommand } from '../command.ts';
import { inputFlags, loadInputs } from '../input.ts';
import { type Cell, heading, line, showValue, table, wrap } from '../report.ts';
import { settingsFlags, settingsFor } from '../settings.ts';

export const command: Command = defineCommand({
  usage: '[PATH...]',
  details: 'It takes the same sources as render, never prints a Secret’s value, and exits with 0 whatever it lists.',
  flags: {
    output: { short: 'o', value: 'FORMAT', help: 'text (the default) or json' },
    ...inputFlags,
    ...settingsFlags,
  },
  async run(flags, operands) {
    const format = choose('format', flags.output, ['text', 'json']);
    const applications = [];
    for (const input of await loadInputs(flags, operands)) {
      const settings = await settingsFor(flags, input);
      applications.push({ name: input.name, normalized: await settings.normalize(await input.render()) });
    }
    const report = explain(applications);
    return { output: format === 'json' ? `${toJson(report)}\n` : toText(report) };
  },
});

function toText({ objects, objectCount }: ExplainReport): string {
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
