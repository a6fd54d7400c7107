import type { JSX } from 'preact';
import type { LiveState } from '../../server/comparison.ts';
import { Capped } from './capped.tsx';
import { Card, Remedy } from './card.tsx';
import { clip, TextDiff } from './side-by-side.tsx';

const STATUSES: Record<LiveState['status'], { tone: string; label: string }> = {
  synced: { tone: 'good', label: 'synced' },
  'out-of-sync': { tone: 'warning', label: 'out of sync' },
  missing: { tone: 'warning', label: 'missing' },
  extra: { tone: 'warning', label: 'no longer in Git' },
  skipped: { tone: 'notice', label: 'not compared' },
};

/** Up to this length, two values are easy to compare by eye. */
const LONGEST_SIMPLE_VALUE = 60;

export function LiveStatus({ status }: Pick<LiveState, 'status'>): JSX.Element {
  return <span class={`badge ${STATUSES[status].tone}`}>{STATUSES[status].label}</span>;
}

export function LiveView({ live, shownNotes }: { live: LiveState; shownNotes: readonly string[] }): JSX.Element {
  const notes = live.notes.filter((note) => !shownNotes.some((shown) => note.includes(shown)));
  return (
    <>
      <h3>
        Git against the cluster <LiveStatus status={live.status} />
      </h3>
      {notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
      {live.remedies.length > 0 && (
        <div class="card">
          {live.remedies.map((remedy) => (
            <Remedy key={remedy.title} {...remedy} />
          ))}
        </div>
      )}
      <Capped items={live.differences} step={20}>
        {(difference) => (
          <Card {...classify(difference)} paths={[difference.path]}>
            <p>{difference.reason}</p>
            <Values {...difference} />
            {difference.remedies.map((remedy) => (
              <Remedy key={remedy.title} {...remedy} />
            ))}
          </Card>
        )}
      </Capped>
    </>
  );
}

type Difference = LiveState['differences'][number];

function classify({ class: kind, rule, manager }: Difference): { tone: string; badge: string } {
  const classes: Record<Difference['class'], { tone: string; badge: string }> = {
    noise: { tone: 'good', badge: `fixed by the rule ${rule}` },
    managed: { tone: 'warning', badge: `written by ${manager}` },
    generated: { tone: 'good', badge: 'generated, and kept by unflap' },
    stuck: { tone: 'error', badge: 'a sync will not fix it' },
    fails: { tone: 'error', badge: 'the sync or the diff fails' },
    drift: { tone: 'error', badge: 'drift' },
  };
  return classes[kind];
}

function Values({ desired, live }: Difference): JSX.Element | null {
  if (desired === undefined && live === undefined) return null;
  const isLong = (value: string): boolean => value.length > LONGEST_SIMPLE_VALUE || value.includes('\n');
  if (desired !== undefined && live !== undefined && desired !== live && [desired, live].some(isLong)) {
    return <TextDiff left={desired} right={live} headings={['In Git', 'In the cluster']} />;
  }
  return (
    <dl class="sides">
      <Side name="In Git" value={desired} />
      <Side name="In the cluster" value={live} />
    </dl>
  );
}

function Side({ name, value }: { name: string; value?: string }): JSX.Element {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{value === undefined ? <em class="muted">not set</em> : <pre>{clip(value.trimEnd())}</pre>}</dd>
    </div>
  );
}
