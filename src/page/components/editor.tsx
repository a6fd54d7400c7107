import type { JSX, TextareaHTMLAttributes } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

interface Props extends Pick<TextareaHTMLAttributes, 'aria-label' | 'placeholder' | 'onPaste' | 'onKeyDown'> {
  /** The text to start from. Its lines end in a line feed. */
  readonly initial: string;
  /** Where to put the cursor. Its line is marked. */
  readonly at?: { readonly line?: number; readonly column?: number };
  onText(text: string): void;
}

/** A text area stalls on much more, so it holds one part of a long text at a time. */
const LINES_AT_ONCE = 2000;

/** A text, split around the lines that are being edited. */
interface Excerpt {
  readonly before: readonly string[];
  readonly text: string;
  readonly after: readonly string[];
}

function excerptOf(text: string, wantedStart: number): Excerpt {
  const lines = text.split('\n');
  const start = Math.max(0, Math.min(wantedStart, lines.length - LINES_AT_ONCE));
  const end = start + LINES_AT_ONCE;
  return { before: lines.slice(0, start), text: lines.slice(start, end).join('\n'), after: lines.slice(end) };
}

function wholeOf({ before, text, after }: Excerpt): string {
  return [...before, text, ...after].join('\n');
}

/** A text area with line numbers, for a text of any length. */
export function Editor({ initial, at: { line, column = 1 } = {}, onText, ...attributes }: Props): JSX.Element {
  const [excerpt, setExcerpt] = useState(() => excerptOf(initial, (line ?? 0) - LINES_AT_ONCE / 2));
  const area = useRef<HTMLTextAreaElement>(null);
  const gutter = useRef<HTMLPreElement>(null);
  const { before, text, after } = excerpt;
  const lines = text.split('\n');
  const numbers = lines.map((_, index) => `${before.length + index + 1}\n`);
  const marked = line === undefined ? numbers.length : Math.max(-1, line - before.length - 1);

  useLayoutEffect(() => {
    if (!area.current) return;
    const cursor = line ? lines.slice(0, marked).reduce((sum, { length }) => sum + length + 1, column - 1) : 0;
    area.current.setSelectionRange(cursor, cursor);
    // A dialog takes the focus when it opens, which is after this.
    requestAnimationFrame(() => {
      const mark = gutter.current?.querySelector('mark');
      area.current?.focus();
      area.current?.scrollTo(0, mark ? mark.offsetTop - area.current.clientHeight / 2 : 0);
    });
  }, []);

  function edit(next: Excerpt): void {
    setExcerpt(next);
    onText(wholeOf(next));
  }

  function turnTo(start: number): void {
    setExcerpt(excerptOf(wholeOf(excerpt), start));
    area.current?.scrollTo(0, 0);
  }

  return (
    <>
      <div class="editor">
        <pre ref={gutter} aria-hidden="true" hidden={!text}>
          {numbers.slice(0, Math.max(0, marked)).join('')}
          {numbers[marked] && <mark>{numbers[marked]}</mark>}
          {numbers.slice(marked + 1).join('')}
        </pre>
        <textarea
          ref={area}
          spellcheck={false}
          wrap={text ? 'off' : 'soft'}
          value={text}
          onInput={({ currentTarget }) => edit({ before, text: currentTarget.value, after })}
          onScroll={({ currentTarget }) => gutter.current?.scrollTo(0, currentTarget.scrollTop)}
          {...attributes}
        />
      </div>
      {before.length + after.length > 0 && (
        <div class="actions pages">
          <small>
            Lines {before.length + 1} to {before.length + lines.length} of {before.length + lines.length + after.length}
          </small>
          <button
            type="button"
            class="link"
            disabled={!before.length}
            onClick={() => turnTo(before.length - LINES_AT_ONCE)}
          >
            Earlier lines
          </button>
          <button
            type="button"
            class="link"
            disabled={!after.length}
            onClick={() => turnTo(before.length + lines.length)}
          >
            Later lines
          </button>
        </div>
      )}
    </>
  );
}
