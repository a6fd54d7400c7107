import type { JSX } from 'preact';
import type { LiveState } from '../../server/preview.ts';
import { Capped } from './capped.tsx';
import { Card, Remedy } from './card.tsx';
import { clip } from './side-by-side.tsx';

const STATUSES: Record<LiveState['status'], { tone: string; label: string }> = {
  synced: { tone: 'good', label: 'synced' },
  'out-of-sync': { tone: 'warning', label: 'out of sync' },
  missing: { tone: 'warning', label: 'missing' },
  extra: { tone: 'warning', label: 'left over' },
  skipped: { tone: 'notice', label: 'not compared' },
};

export function LiveStatus({ status }: Pick<LiveState, 'status'>): JSX.Element {
  return <span class={`badge ${STATUSES[status].tone}`}>{STATUSES[status].label}</span>;
}

export function LiveView({ live, shownNotes }: { live: LiveState; shownNotes: readonly string[] }): JSX.Element {
  const notes = live.notes.filter((note) => !shownNotes.some((shown) => note.includes(shown)));
  return (
    <>
      <h3>
        Desired against live <LiveStatus status={live.status} />
      </h3>
      {notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
      <Capped items={live.differences} step={20}>
        {(difference) => (
          <Card {...classify(difference)} paths={[difference.path]}>
            <p>{difference.reason}</p>
            <dl class="sides">
              <Side name={difference.class === 'noise' ? 'Rendered' : 'Desired'} value={difference.desired} />
              <Side name="Live" value={difference.live} />
            </dl>
            {difference.remedies.map((remedy) =>
              remedy.text ? <Remedy key={remedy.title} {...remedy} /> : <p key={remedy.title}>{remedy.title}</p>,
            )}
          </Card>
        )}
      </Capped>
    </>
  );
}

function classify(difference: LiveState['differences'][number]): { tone: string; badge: string } {
  if (difference.class === 'noise') return { tone: 'good', badge: `noise, removed by ${difference.rule}` };
  if (difference.class === 'managed') return { tone: 'warning', badge: `managed by ${difference.manager}` };
  return { tone: 'error', badge: difference.class };
}

function Side({ name, value }: { name: string; value?: string }): JSX.Element {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{value === undefined ? <em class="muted">absent</em> : <pre>{clip(value.trimEnd())}</pre>}</dd>
    </div>
  );
}
