import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

interface Props<T> {
  readonly items: readonly T[];
  readonly step: number;
  /** The index of an item that must be drawn. */
  readonly reach?: number;
  children(item: T): JSX.Element;
}

/** Draws a long list a part at a time, so that no input makes the page stall. */
export function Capped<T>({ items, step, reach = 0, children }: Props<T>): JSX.Element {
  const [asked, setShown] = useState(step);
  const shown = Math.max(asked, reach + 1);
  return (
    <>
      {items.slice(0, shown).map(children)}
      {items.length > shown && (
        <button type="button" class="fold" onClick={() => setShown(shown + step)}>
          Show more ({(items.length - shown).toLocaleString('en')} left)
        </button>
      )}
    </>
  );
}
