import type { Preview, PreviewObject } from '../server/preview.ts';

/** A notice only says what could not be checked. */
export function needsAttention({ findings, forgone }: PreviewObject): boolean {
  return forgone.length > 0 || findings.some(({ severity }) => severity !== 'notice');
}

export function isRewritten({ changes }: PreviewObject): boolean {
  return changes.length > 0;
}

export function differsFromLive({ live }: PreviewObject): boolean {
  return live !== undefined && live.status !== 'synced' && live.status !== 'skipped';
}

function isOutOfSync({ live }: PreviewObject): boolean {
  return live?.status === 'out-of-sync';
}

export function hasFindings({ findings }: PreviewObject): boolean {
  return findings.length > 0;
}

export function hasError({ findings }: PreviewObject): boolean {
  return findings.some(({ severity }) => severity === 'error');
}

export function hasGenerated({ generated }: PreviewObject): boolean {
  return generated.length > 0;
}

/** What is wrong in the cluster now comes before what could go wrong. */
const URGENCIES = [
  isOutOfSync,
  differsFromLive,
  hasError,
  needsAttention,
  isRewritten,
  hasGenerated,
  hasFindings,
  () => true,
];

export function byUrgency(left: PreviewObject, right: PreviewObject): number {
  const rank = (object: PreviewObject): number => URGENCIES.findIndex((applies) => applies(object));
  return rank(left) - rank(right);
}

/** The ways to narrow the list, which the summary counts. */
export const views = {
  all: { label: 'Objects', includes: (): boolean => true },
  drifted: { label: 'Out of sync', includes: differsFromLive },
  flapping: { label: 'May flap', includes: needsAttention },
  rewritten: { label: 'Rewritten', includes: isRewritten },
  generated: { label: 'Generated', includes: hasGenerated },
} satisfies Record<string, { label: string; includes: (object: PreviewObject) => boolean }>;

export type View = keyof typeof views;

export function viewsOf({ applications, objects }: Preview): View[] {
  const hidden = [!applications && 'drifted', !objects.some(hasGenerated) && 'generated'];
  return (Object.keys(views) as View[]).filter((name) => !hidden.includes(name));
}
