import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { PreviewObject } from '../../server/preview.ts';
import { count } from '../../support/count.ts';
import type { Tracked } from '../history.ts';
import { useWindowEvent } from '../hooks.ts';
import { differsFromLive, hasError, hasFindings, hasGenerated, isRewritten, needsAttention } from '../standing.ts';
import { breakAtDots } from './break-at-dots.tsx';
import { Capped } from './capped.tsx';
import { LiveStatus } from './live-view.tsx';

interface Props {
  readonly entries: readonly Tracked[];
  readonly selected?: Tracked;
  readonly filter: string;
  onFilter(filter: string): void;
  onSelect(key: number): void;
}

/** Radio buttons, so that the arrow keys move through it. */
export function ObjectList({ entries, selected, filter, onFilter, onSelect }: Props): JSX.Element {
  const search = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);

  const position = selected ? entries.indexOf(selected) : 0;

  useLayoutEffect(() => {
    list.current?.querySelector(':checked')?.scrollIntoView({ block: 'nearest' });
  }, [position]);

  useWindowEvent('keydown', (event) => {
    if (event.key === 'ArrowDown' && event.target === search.current) {
      list.current?.querySelector<HTMLElement>(':checked')?.focus();
    } else if (event.key === '/' && !document.activeElement?.matches('textarea, [type=search]')) {
      search.current?.focus();
    } else return;
    event.preventDefault();
  });

  return (
    <nav class="objects">
      <div class="filter">
        <input
          ref={search}
          type="search"
          aria-label="Filter objects"
          placeholder="Filter by name, kind or rule"
          value={filter}
          onInput={(event) => onFilter(event.currentTarget.value)}
        />
        <kbd>/</kbd>
      </div>
      <div ref={list} class="list" role="radiogroup" aria-label="Objects">
        <Capped items={entries} step={300} reach={position}>
          {({ key, object }) => (
            <label key={key}>
              <input
                type="radio"
                name="object"
                class="unseen"
                checked={key === selected?.key}
                onChange={() => onSelect(key)}
              />
              <span class="name">{breakAtDots(object.id.name || '(no name)')}</span>
              <small class="clipped">
                {[object.id.kind, object.application ?? object.id.namespace].filter(Boolean).join(' · ')}
              </small>
              <span class="standing">
                {object.live && differsFromLive(object) && <LiveStatus status={object.live.status} />}
                <Standing object={object} />
              </span>
            </label>
          )}
        </Capped>
        {entries.length === 0 && <p class="blank">Nothing matches.</p>}
      </div>
    </nav>
  );
}

function Standing({ object }: { object: PreviewObject }): JSX.Element | null {
  if (hasError(object)) return <span class="badge error">fails</span>;
  if (needsAttention(object)) return <span class="badge warning">may flap</span>;
  if (differsFromLive(object)) return null;
  if (hasGenerated(object)) return <span class="badge accent">{object.generated.length} generated</span>;
  if (hasFindings(object)) return <span class="badge notice">{count(object.findings.length, 'note')}</span>;
  return isRewritten(object) ? <span class="badge accent">{count(object.changes.length, 'change')}</span> : null;
}
