import type { PreviewObject } from '../server/preview.ts';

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

export function hasFindings({ findings }: PreviewObject): boolean {
  return findings.length > 0;
}

export function hasError({ findings }: PreviewObject): boolean {
  return findings.some(({ severity }) => severity === 'error');
}

/** The ways to narrow the list, which the summary counts. */
export const views = {
  all: { label: 'Objects', includes: (): boolean => true },
  rewritten: { label: 'Rewritten', includes: isRewritten },
  flapping: { label: 'May flap', includes: needsAttention },
  drifted: { label: 'Out of sync', includes: differsFromLive },
} satisfies Record<string, { label: string; includes: (object: PreviewObject) => boolean }>;

export type View = keyof typeof views;
