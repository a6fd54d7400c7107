import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatId } from '../../manifest/identity.ts';
import type { Preview, PreviewObject } from '../../server/preview.ts';
import { differsFromLive, hasError, hasFindings, isRewritten, needsAttention, type View, views } from '../standing.ts';
import { ObjectDetail } from './object-detail.tsx';
import { type Entry, ObjectList } from './object-list.tsx';
import { Summary } from './summary.tsx';

export function Workspace({ preview, isStale }: { preview: Preview; isStale: boolean }): JSX.Element {
  const [chosenView, setView] = useState<View>('all');
  const [filter, setFilter] = useState('');
  const all = useMemo(() => toEntries(preview.objects), [preview]);
  const [chosenKey, setKey] = useState(all[0]?.key);
  const view = chosenView === 'drifted' && !preview.hasLive ? 'all' : chosenView;
  const words = filter.toLowerCase().split(/\s+/);
  const entries = all.filter(
    ({ object, text }) => views[view].includes(object) && words.every((w) => text.includes(w)),
  );
  const selected = entries.find(({ key }) => key === chosenKey) ?? entries[0];

  return (
    <div class="workspace" data-stale={isStale}>
      <Summary preview={preview} view={view} onView={setView} />
      <ObjectList entries={entries} selected={selected} filter={filter} onFilter={setFilter} onSelect={setKey} />
      {selected ? (
        <ObjectDetail key={selected.key} object={selected.object} rules={preview.rules} />
      ) : (
        <p class="blank">No object to show.</p>
      )}
    </div>
  );
}

/** What needs a look comes first. A key outlasts an edit, so the selection does too. */
function toEntries(objects: readonly PreviewObject[]): Entry[] {
  const seen = new Map<string, number>();
  const entries = objects.map((object) => {
    const { id, application = '', origin, changes, findings, forgone } = object;
    const name = `${application} ${id.group} ${formatId(id)}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    const topics = new Set([...[...changes, ...forgone].map(({ rule }) => rule), ...findings.map((each) => each.name)]);
    return { object, key: `${name} ${seen.get(name)}`, text: [name, origin, ...topics].join(' ').toLowerCase() };
  });
  const urgencies = [hasError, needsAttention, differsFromLive, isRewritten, hasFindings, () => true];
  const rank = ({ object }: Entry): number => urgencies.findIndex((applies) => applies(object));
  return entries.sort((left, right) => rank(left) - rank(right));
}
