import { isMigrated, sourcesOf } from '../argocd/application.ts';
import type { ArgoCdStatus, DiffReport, Verdict } from '../diff/report.ts';
import { listAt, stringAt } from '../manifest/path.ts';
import type { KubeObject } from '../manifest/value.ts';
import { refusalOf } from '../migrate/object.ts';
import type { Destination } from '../pipeline/destination.ts';
import { evaluateAll } from '../pipeline/evaluate.ts';
import { type Input, isSource } from '../pipeline/input.ts';
import { messageOf } from '../support/errors.ts';
import { nameOf } from './applications.ts';
import { type Cause, causesInDiff, causesInSource } from './causes.ts';
import { compareWithLive, inArgoCd } from './compare.ts';
import { type Fleet, type FleetOptions, withFleet } from './fleet.ts';

/** Worst first. */
export const SCAN_VERDICTS = ['needs-decision', 'unflap-fixes', 'unreadable', 'drift', 'settles'] as const;
export type ScanVerdict = Verdict | 'unreadable';

export interface ScanReport {
  /** Worst first. */
  readonly applications: readonly ScannedApplication[];
  readonly totals: Readonly<Record<ScanVerdict, number>>;
}

export interface ScannedApplication {
  readonly name: string;
  readonly project: string;
  /** That of its worst cause. */
  readonly verdict: ScanVerdict;
  /** Worst first. */
  readonly causes: readonly Cause[];
  /** The command to run next. */
  readonly next?: string;
  /** What Argo CD shows. Absent, as `diff` is, where it was not compared with live objects. */
  readonly argoCd?: ArgoCdStatus;
  /** Why it was not. */
  readonly notCompared?: string;
  /** As `unflap diff` reports it. */
  readonly diff?: DiffReport;
}

/** Which Applications flap, why, and whether unflap fixes it. It only reads, and asks Argo CD for nothing. */
export function scan(options: FleetOptions): Promise<ScanReport> {
  return withFleet(options, async (fleet) => {
    const scanned = await fleet.each('Scanned', fleet.applications, (application) =>
      scanOne(application, fleet, Boolean(options.names?.length)).catch((error) =>
        summarize(application, [{ verdict: 'unreadable', text: messageOf(error) }]),
      ),
    );
    const groups = SCAN_VERDICTS.map(
      (verdict) => [verdict, scanned.filter((each) => each.verdict === verdict)] as const,
    );
    return {
      applications: groups.flatMap(([, group]) => group.toSorted((left, right) => (left.name < right.name ? -1 : 1))),
      totals: Object.fromEntries(groups.map(([verdict, { length }]) => [verdict, length])) as ScanReport['totals'],
    };
  });
}

async function scanOne(application: KubeObject, fleet: Fleet, isDetailed: boolean): Promise<ScannedApplication> {
  const destination: Destination | string = await fleet.destinationOf(application).catch(messageOf);
  const inputs = await fleet.inputsOf(application, typeof destination === 'string' ? {} : destination.options);
  if (typeof destination === 'string') {
    const evaluations = await inArgoCd(await evaluateAll(inputs, { diagnoses: true }), fleet);
    const causes = withObstacles(causesInSource(evaluations), application, inputs);
    return { ...summarize(application, causes), notCompared: destination };
  }
  const report = await compareWithLive(inputs, destination, fleet, isDetailed);
  const argoCd = report.applications[0]?.argoCd;
  const causes = withObstacles(causesInDiff(report), application, inputs);
  if (argoCd !== 'diff-fails') causes.push(...comparisonErrorsOf(application));
  return { ...summarize(application, causes), argoCd, diff: report };
}

/** unflap fixes nothing in an Application that cannot move to it. */
function withObstacles(causes: Cause[], application: KubeObject, inputs: readonly Input[]): Cause[] {
  if (!causes.some(({ verdict }) => verdict === 'unflap-fixes')) return causes;
  const roots = inputs.flatMap(({ parts }) => parts.filter(isSource)).map(({ repository }) => repository.root);
  const refusal = [...new Set(roots)].map((root) => refusalOf(application, root)).find(Boolean);
  return refusal ? [...causes, { verdict: 'needs-decision', text: `it cannot move to unflap: ${refusal}` }] : causes;
}

/** Argo CD can fail where the user's machine does not: it has other credentials, and the sidecar has its guards. */
function comparisonErrorsOf(application: KubeObject): Cause[] {
  return listAt(application, ['status', 'conditions'])
    .filter((condition) => stringAt(condition, ['type']) === 'ComparisonError')
    .map((condition) => ({ verdict: 'needs-decision', text: `Argo CD reports: ${stringAt(condition, ['message'])}` }));
}

function summarize(application: KubeObject, found: readonly Cause[]): ScannedApplication {
  const name = nameOf(application);
  const causes = SCAN_VERDICTS.flatMap((verdict) => found.filter((cause) => cause.verdict === verdict));
  const verdict = causes[0]?.verdict ?? 'settles';
  const command = verdict === 'unflap-fixes' && !sourcesOf(application.spec).some(isMigrated) ? 'adopt' : 'scan';
  return {
    name,
    project: stringAt(application, ['spec', 'project']) || 'default',
    verdict,
    causes,
    next: verdict === 'settles' ? undefined : `unflap ${command} ${name}`,
  };
}
