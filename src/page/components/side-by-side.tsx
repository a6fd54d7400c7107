import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { readDocuments } from '../../manifest/documents.ts';
import { formatPath } from '../../manifest/path.ts';
import type { LabelledChange } from '../../server/preview.ts';
import { count } from '../../support/count.ts';
import { type Line, textLines, yamlLines } from '../lines.ts';
import { type Region, type Row, sideBySide } from '../rows.ts';
import { Capped } from './capped.tsx';
import { Icon } from './icon.tsx';

interface Props<Side> {
  readonly left: Side;
  readonly right: Side;
  readonly headings: readonly [string, string];
  /** The rules' changes, each shown with its reason below its lines. */
  readonly changes?: readonly LabelledChange[];
  reasonFor?(rule: string): string | undefined;
}

const ROWS_AT_ONCE = 300;
const LONGEST_TEXT = 2000;
/** Of a long line that differs, this much is shown before the difference and after it. */
const CONTEXT_CHARACTERS = 80;

/** One object, given as JSON. Its lines have no numbers, as they are not the lines of any file. */
export function ObjectListing({ json }: { json: string }): JSX.Element {
  const lines = useMemo(() => linesOf(json), [json]);
  return (
    <div class="diff single">
      <Capped items={lines} step={ROWS_AT_ONCE}>
        {(line) => <Cell line={line} />}
      </Capped>
    </div>
  );
}

/** Two objects, given as JSON. */
export function ObjectDiff({ left, right, ...props }: Props<string>): JSX.Element {
  const sides = useMemo(() => ({ left: linesOf(left), right: linesOf(right) }), [left, right]);
  return <SideBySide {...sides} {...props} />;
}

export function TextDiff({ left, right, ...props }: Props<string>): JSX.Element {
  const sides = useMemo(() => ({ left: textLines(left), right: textLines(right) }), [left, right]);
  return <SideBySide {...sides} {...props} />;
}

function SideBySide({ left, right, headings, changes, reasonFor }: Props<readonly Line[]>): JSX.Element {
  const regions = useMemo(() => sideBySide(left, right, changes ?? []), [left, right, changes]);

  function drawRow({ left, right, isChanged, labels }: Row<LabelledChange>): JSX.Element {
    return (
      <>
        <Cell line={left} other={isChanged ? right : undefined} as={isChanged ? 'del' : 'div'} />
        <Cell line={right} other={isChanged ? left : undefined} as={isChanged ? 'ins' : 'div'} />
        {[...new Set(labels.map(({ rule }) => rule))].map((rule) => (
          <p key={rule} class="why">
            <span class="badge accent">{rule}</span>
            {reasonFor?.(rule)}
          </p>
        ))}
      </>
    );
  }

  return (
    <div class="diff">
      <div class="heading">{headings[0]}</div>
      <div class="heading">{headings[1]}</div>
      <Capped items={regions} step={60}>
        {(region) => <Fold region={region} drawRow={drawRow} />}
      </Capped>
    </div>
  );
}

function linesOf(json: string): Line[] {
  return readDocuments(json, 'preview').flatMap(({ value }) => yamlLines(value));
}

interface FoldProps {
  readonly region: Region<LabelledChange>;
  drawRow(row: Row<LabelledChange>): JSX.Element;
}

function Fold({ region: { isFolded, rows }, drawRow }: FoldProps): JSX.Element {
  const [isOpened, setOpened] = useState(false);
  if (isFolded && !isOpened) {
    return (
      <button type="button" class="fold" onClick={() => setOpened(true)}>
        <Icon name="unfold" />
        {count(rows.length, 'unchanged line')}
      </button>
    );
  }
  return (
    <Capped items={rows} step={ROWS_AT_ONCE}>
      {drawRow}
    </Capped>
  );
}

function Cell({
  line,
  other,
  as: Tag = 'div',
}: {
  line?: Line;
  other?: Line;
  as?: 'div' | 'del' | 'ins';
}): JSX.Element {
  if (!line) return <div class="cell absent" />;
  // The indent stands apart, so that a long line wraps under its own start.
  const text = line.text.trimStart();
  return (
    <Tag class="cell" title={formatPath(line.path) || undefined}>
      <span class="indent">{line.text.slice(0, line.text.length - text.length)}</span>
      <span>{other ? <Differing text={text} other={other.text.trimStart()} /> : clip(text)}</span>
    </Tag>
  );
}

/** Marks the part of a line that its counterpart lacks, and leaves out what is far from it. */
function Differing({ text, other }: { text: string; other: string }): JSX.Element {
  const most = Math.min(text.length, other.length);
  let [before, after] = [0, 0];
  while (before < most && text[before] === other[before]) before++;
  while (after < most - before && text.at(-1 - after) === other.at(-1 - after)) after++;
  const end = text.length - after;
  return (
    <>
      {before > CONTEXT_CHARACTERS && '…'}
      {text.slice(Math.max(0, before - CONTEXT_CHARACTERS), before)}
      <mark>{clip(text.slice(before, end))}</mark>
      {text.slice(end, end + CONTEXT_CHARACTERS)}
      {after > CONTEXT_CHARACTERS && '…'}
    </>
  );
}

export function clip(text: string): string {
  const excess = text.length - LONGEST_TEXT;
  return excess > 0 ? `${text.slice(0, LONGEST_TEXT)}… (${count(excess, 'more character')})` : text;
}
