import { verdictOn } from '../diff/diff.ts';
import { isOnPlugin } from '../diff/object.ts';
import type { Difference, DiffReport, ObjectDiff } from '../diff/report.ts';
import { explain } from '../explain/explain.ts';
import { check } from '../findings/check.ts';
import { formatId, type ObjectId } from '../manifest/identity.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { count } from '../support/count.ts';
import { groupBy } from '../support/group-by.ts';
import type { ScanVerdict } from './scan.ts';

/** One reason for an Application's verdict, in a few words. */
export interface Cause {
  readonly verdict: ScanVerdict;
  readonly text: string;
}

interface Sighting {
  readonly verdict: ScanVerdict;
  readonly what: string;
  readonly object: ObjectId;
}

const GENERATED = 'generated values';
const CLASS_NAMES: Record<Exclude<Difference['class'], 'noise'>, string> = {
  generated: GENERATED,
  managed: 'a field that a controller rewrites',
  stuck: 'a field that the cluster does not keep',
  fails: 'a field that fails the sync',
  drift: 'a field that differs from Git',
};
const STATUS_NAMES: Partial<Record<ObjectDiff['status'], string>> = {
  missing: 'not in the cluster',
  extra: 'no longer in Git',
};

export function causesInDiff({ objects, applications }: DiffReport): Cause[] {
  const onPlugin = applications.every((application) => application.onPlugin);
  return merged(
    objects.flatMap(({ object, status, verdict, differences }): Sighting[] => {
      const own = differences.map((each) => ({ verdict: verdictOn(each, onPlugin), what: describe(each), object }));
      return own.some((each) => each.verdict === verdict)
        ? own
        : [{ verdict, what: STATUS_NAMES[status] ?? 'a generated name', object }, ...own];
    }),
  );
}

function describe(difference: Difference): string {
  return difference.class === 'noise' ? `rule ${difference.rule}` : CLASS_NAMES[difference.class];
}

/** What the render alone shows. Without live objects there is no drift to find. */
export function causesInSource(evaluations: readonly Evaluation[]): Cause[] {
  const native = evaluations.filter((evaluation) => !isOnPlugin(evaluation));
  const fixed = (what: string, object: ObjectId): Sighting => ({ verdict: 'unflap-fixes', what, object });
  return merged([
    ...native.flatMap(({ changingFields = [] }) => changingFields.map(({ object }) => fixed(GENERATED, object))),
    ...explain(native).objects.flatMap(({ object, changes }) =>
      changes.filter(({ matters }) => matters).map(({ rule }) => fixed(`rule ${rule}`, object)),
    ),
    ...check(evaluations)
      .findings.filter(({ severity }) => severity !== 'notice')
      .map(({ name, object }): Sighting => ({ verdict: 'needs-decision', what: `finding ${name}`, object })),
  ]);
}

function merged(sightings: readonly Sighting[]): Cause[] {
  const unsettled = sightings.filter(({ verdict }) => verdict !== 'settles');
  return [...groupBy(unsettled, ({ verdict, what }) => verdict + what).values()].map((group) => {
    const { verdict, what } = group[0] as Sighting;
    const [first, ...others] = new Set(group.map(({ object }) => formatId({ ...object, namespace: undefined })));
    return { verdict, text: `${what} (${first}${others.length > 0 ? ` and ${count(others.length, 'other')}` : ''})` };
  });
}
