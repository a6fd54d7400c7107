import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Snapshot, Tracked } from '../history.ts';
import { search } from '../search.ts';
import { byUrgency, type View, views, viewsOf } from '../standing.ts';
import { LastEdit } from './last-edit.tsx';
import { ObjectDetail } from './object-detail.tsx';
import { ObjectList } from './object-list.tsx';
import { Summary } from './summary.tsx';

export function Workspace({ snapshot, isStale }: { snapshot: Snapshot; isStale: boolean }): JSX.Element {
  const { preview, tracked } = snapshot;
  const [chosenView, setView] = useState<View>('all');
  const [filter, setFilter] = useState('');
  const all = useMemo(() => tracked.toSorted((left, right) => byUrgency(left.object, right.object)), [tracked]);
  const [chosenKey, setKey] = useState(all[0]?.key);
  const view = viewsOf(preview).includes(chosenView) ? chosenView : 'all';
  const inView = all.filter(({ object }) => views[view].includes(object));
  const entries = search(inView, filter);
  const selected = entries.find(({ key }) => key === chosenKey) ?? entries[0];

  /** Typing selects the best match. Deleting keeps what is selected. */
  function onFilter(next: string): void {
    setKey((filter.startsWith(next) ? selected : search(inView, next)[0])?.key ?? chosenKey);
    setFilter(next);
  }

  function reveal({ key }: Tracked): void {
    setView('all');
    setFilter('');
    setKey(key);
  }

  return (
    <div class="workspace" data-stale={isStale}>
      <div class="overview">
        <Summary preview={preview} view={view} onView={setView} />
        <LastEdit snapshot={snapshot} onReveal={reveal} />
      </div>
      <ObjectList entries={entries} selected={selected} filter={filter} onFilter={onFilter} onSelect={setKey} />
      {selected ? (
        <ObjectDetail key={selected.key} tracked={selected} rules={preview.rules} />
      ) : (
        <p class="blank">No object to show.</p>
      )}
    </div>
  );
}
