import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

interface Props<T> {
  readonly items: readonly T[];
  readonly step: number;
  children(item: T): JSX.Element;
}

/** Draws a long list a part at a time, so that no input makes the page stall. */
export function Capped<T>({ items, step, children }: Props<T>): JSX.Element {
  const [shown, setShown] = useState(step);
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
