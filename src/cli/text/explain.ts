import { DIFF_MODES, type DiffMode } from '../../argocd/diff-mode.ts';
import type { ExplainedChange, ExplainedObject, ExplainReport } from '../../explain/explain.ts';
import { count } from '../../support/count.ts';
import { groupBy } from '../../support/group-by.ts';
import { MODE_NAMES } from './modes.ts';
import { type Cell, heading, line, prose, showValue, table } from './terminal.ts';

const TREATMENTS: Record<ExplainedObject['generated'][number]['treatment'], string> = {
  kept: 'kept across every edit',
  renewed: 'renewed only when something else changes',
  checksum: 'changes only when its input changes',
  sorted: 'always sorted',
};

/** The changes that affect the sync status come first, then the others. */
export function formatExplanation({ objects, objectCount }: ExplainReport): string {
  const only = (matters: boolean): ExplainedObject[] =>
    objects
      .map((each) => ({
        ...each,
        causes: matters ? each.causes : [],
        generated: matters ? each.generated : [],
        changes: each.changes.filter((change) => change.matters === matters),
      }))
      .filter(({ causes, generated, changes }) => causes.length + generated.length + changes.length > 0);
  const harmless = only(false);
  const aside =
    harmless.length > 0 ? [line([['The changes below make no difference to the sync status.', 'bold']])] : [];
  return [
    ...only(true).map(describeObject),
    ...aside,
    ...harmless.map(describeObject),
    summary(objects, objectCount),
  ].join('\n');
}

function summary(objects: readonly ExplainedObject[], objectCount: number): string {
  const changed = objects.filter(({ changes }) => changes.length > 0);
  const changes = changed.flatMap((each) => each.changes);
  const total = count(objectCount, 'object');
  const fields = objects.flatMap((each) => each.generated).length;
  const held = fields > 0 ? ` unflap also keeps ${count(fields, 'generated field')} stable.` : '';
  if (changes.length === 0) return line([[`No changes to ${total}.${held}`, 'bold']]);
  const amount = changes.filter(({ matters }) => matters).length;
  const where = changed.every(({ mode }) => mode)
    ? 'in the Application’s mode'
    : amount
      ? 'in at least one mode'
      : 'in any mode';
  const needed = `${amount || 'None'} ${amount > 1 ? 'matter' : 'matters'} ${where}.`;
  return line([[`${count(changes.length, 'change')} to ${changed.length} of ${total}. ${needed}${held}`, 'bold']]);
}

function describeObject(explained: ExplainedObject): string {
  const causes = explained.causes.map(({ path, message }) => line([['cause', 'yellow'], path], 2) + prose(message, 4));
  const groups = groupBy(explained.changes, ({ rule, modes }) => `${rule} ${modes}`);
  const byRule = [...groups.values()].map((changes) => {
    const { rule, reason, modes, matters } = changes[0] as ExplainedChange;
    const title = line(
      [
        [rule, 'cyan'],
        [describeModes(modes), matters ? 'yellow' : 'dim'],
      ],
      2,
    );
    return title + (matters ? prose(reason, 4) : '') + table(changes.map(toRow), 4);
  });
  const generated = explained.generated.map(({ path, treatment }): Cell[] => [path, TREATMENTS[treatment]]);
  const title = line(
    [
      ['generated', 'cyan'],
      ['matters in every mode: the chart gives these new values on each render', 'yellow'],
    ],
    2,
  );
  return [heading(explained), ...causes, generated.length > 0 ? title + table(generated, 4) : '', ...byRule].join('');
}

function describeModes(modes: readonly DiffMode[]): string {
  if (modes.length === 0) return 'matters in no mode: Argo CD already ignores this difference';
  if (modes.length === DIFF_MODES.length) return 'matters in every mode';
  return `matters only with ${modes.map((mode) => MODE_NAMES[mode]).join(' or ')}`;
}

function toRow({ path, before, after }: ExplainedChange): Cell[] {
  return [path, [showValue(before), 'red'], '→', [showValue(after), 'green']];
}
