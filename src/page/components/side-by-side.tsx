import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { readDocuments } from '../../manifest/documents.ts';
import { formatPath } from '../../manifest/path.ts';
import type { LabelledChange } from '../../server/preview.ts';
import { count } from '../../support/count.ts';
import { type Line, yamlLines } from '../lines.ts';
import { type Region, type Row, sideBySide } from '../rows.ts';
import { Capped } from './capped.tsx';
import { Icon } from './icon.tsx';

interface Props {
  readonly rendered: string;
  /** Without it there is nothing to compare, and the object is shown once. */
  readonly normalized?: string;
  readonly changes: readonly LabelledChange[];
  reasonFor(rule: string): string | undefined;
}

const ROWS_AT_ONCE = 300;
const LONGEST_TEXT = 2000;

export function SideBySide({ rendered, normalized, changes, reasonFor }: Props): JSX.Element {
  const left = useMemo(() => linesOf(rendered), [rendered]);
  const regions = useMemo(
    () => (normalized ? sideBySide(left, linesOf(normalized), changes) : undefined),
    [left, normalized, changes],
  );

  if (!regions) {
    return (
      <div class="diff single">
        <Capped items={left} step={ROWS_AT_ONCE}>
          {(line) => <Cell line={line} />}
        </Capped>
      </div>
    );
  }

  function drawRow({ left, right, isChanged, labels }: Row<LabelledChange>): JSX.Element {
    return (
      <>
        <Cell line={left} as={isChanged ? 'del' : 'div'} />
        <Cell line={right} as={isChanged ? 'ins' : 'div'} />
        {[...new Set(labels.map(({ rule }) => rule))].map((rule) => (
          <p key={rule} class="why">
            <span class="badge accent">{rule}</span>
            {reasonFor(rule)}
          </p>
        ))}
      </>
    );
  }

  return (
    <div class="diff">
      <div class="heading">Rendered</div>
      <div class="heading">Normalized</div>
      <Capped items={regions} step={60}>
        {(region) => <Fold key={region.rows[0]?.left?.number} region={region} drawRow={drawRow} />}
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

function Cell({ line, as: Tag = 'div' }: { line?: Line; as?: 'div' | 'del' | 'ins' }): JSX.Element {
  if (!line) return <div class="cell absent" />;
  // The indent stands apart, so that a long line wraps under its own start.
  const text = line.text.trimStart();
  return (
    <Tag class="cell" data-number={line.number} title={formatPath(line.path)}>
      <span class="indent">{line.text.slice(0, line.text.length - text.length)}</span>
      <span>{clip(text)}</span>
    </Tag>
  );
}

export function clip(text: string): string {
  const excess = text.length - LONGEST_TEXT;
  return excess > 0 ? `${text.slice(0, LONGEST_TEXT)}… (${count(excess, 'more character')})` : text;
}
