import { diffArrays } from 'diff';
import type { Path } from '../manifest/path.ts';
import type { Line } from './lines.ts';

/** One row of a side-by-side diff, with the labels to show below it. */
export interface Row<Label> {
  readonly left?: Line;
  readonly right?: Line;
  readonly isChanged: boolean;
  readonly labels: Label[];
}

export interface Region<Label> {
  readonly isFolded: boolean;
  readonly rows: Row<Label>[];
}

const CONTEXT_ROWS = 3;
/** Aligning takes the square of this. Past it, the two sides are paired line by line. */
const MOST_EDITS = 2000;

/** Aligns the two sides, puts each label below the run of changed rows at its path, and folds the rest. */
export function sideBySide<Label extends { path: Path }>(
  left: readonly Line[],
  right: readonly Line[],
  labels: readonly Label[],
): Region<Label>[] {
  const rows = align<Label>(left, right);
  const anchors = new Map<string, Row<Label>>();
  let endOfRun: Row<Label> | undefined;
  for (const row of rows.toReversed()) {
    endOfRun = row.isChanged ? (endOfRun ?? row) : undefined;
    if (!endOfRun) continue;
    for (const key of [row.left, row.right].flatMap((line) => prefixes(line?.path ?? []))) anchors.set(key, endOfRun);
  }
  for (const label of labels) {
    const nearest = prefixes(label.path).findLast((key) => anchors.has(key));
    (nearest ? anchors.get(nearest) : rows[0])?.labels.push(label);
  }
  return fold(rows);
}

function prefixes(path: Path): string[] {
  return path.map((_, index) => JSON.stringify(path.slice(0, index + 1)));
}

function align<Label>(left: readonly Line[], right: readonly Line[]): Row<Label>[] {
  // Equal text under different keys is no match. Indexes are left out, as they shift when an item goes.
  const keyOf = ({ path, text }: Line): string => `${path.filter((step) => typeof step === 'string')} ${text}`;
  const runs = diffArrays(left.map(keyOf), right.map(keyOf), { maxEditLength: MOST_EDITS }) ?? [];
  const rows: Row<Label>[] = [];
  let [leftStart, rightStart, leftEnd, rightEnd] = [0, 0, 0, 0];

  function pairUpTo(leftStop: number, rightStop: number, isChanged: boolean): void {
    while (leftStart < leftStop || rightStart < rightStop) {
      rows.push({
        left: leftStart < leftStop ? left[leftStart++] : undefined,
        right: rightStart < rightStop ? right[rightStart++] : undefined,
        isChanged,
        labels: [],
      });
    }
  }

  for (const { added, removed, count } of runs) {
    const isCommon = !added && !removed;
    if (isCommon) pairUpTo(leftEnd, rightEnd, true);
    if (!added) leftEnd += count;
    if (!removed) rightEnd += count;
    if (isCommon) pairUpTo(leftEnd, rightEnd, false);
  }
  pairUpTo(left.length, right.length, true);
  return rows;
}

function fold<Label>(rows: readonly Row<Label>[]): Region<Label>[] {
  const isNear = (index: number): boolean =>
    rows
      .slice(Math.max(0, index - CONTEXT_ROWS), index + CONTEXT_ROWS + 1)
      .some(({ isChanged, labels }) => isChanged || labels.length > 0);
  const regions: Region<Label>[] = [];
  for (const [index, row] of rows.entries()) {
    const isFolded = !isNear(index);
    const last = regions.at(-1);
    if (last?.isFolded === isFolded) last.rows.push(row);
    else regions.push({ isFolded, rows: [row] });
  }
  // A fold is a row high itself, so it must hide more than that.
  return regions.map(({ isFolded, rows }) => ({ isFolded: isFolded && rows.length > CONTEXT_ROWS, rows }));
}
