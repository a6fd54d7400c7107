import { Fragment, type JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { PreviewObject } from '../../server/preview.ts';
import { count } from '../../support/count.ts';
import { editedFields, sidesOf } from '../edit.ts';
import type { Snapshot, Tracked } from '../history.ts';
import { ObjectDiff } from './side-by-side.tsx';

const MOST_NAMES = 4;

const nameOf = ({ id }: PreviewObject): string => `${id.kind} ${id.name}`;
const rest = ({ length }: readonly unknown[]): string =>
  length > MOST_NAMES ? ` and ${count(length - MOST_NAMES, 'other')}` : '';

/** Which objects the last save changed, wherever they are in the list. */
export function LastEdit({
  snapshot: { tracked, removed },
  onReveal,
}: {
  snapshot: Snapshot;
  onReveal(entry: Tracked): void;
}): JSX.Element | null {
  const edited = tracked.filter(({ edit }) => edit);
  if (edited.length + removed.length === 0) return null;
  return (
    <p class="last-edit" role="status">
      {edited.length > 0 && <span>Your last edit changed</span>}
      {edited.slice(0, MOST_NAMES).map((entry) => (
        <Fragment key={entry.key}>
          <button type="button" class="link" onClick={() => onReveal(entry)}>
            <span class="clipped">{nameOf(entry.object)}</span>
          </button>
          <EditedFields edit={entry.edit} />
        </Fragment>
      ))}
      {rest(edited) && <span>{rest(edited)}</span>}
      {removed.length > 0 && (
        <span>
          {edited.length > 0 ? 'and' : 'Your last edit'} removed{' '}
          <strong>{removed.slice(0, MOST_NAMES).map(nameOf).join(', ')}</strong>
          {rest(removed)}
        </span>
      )}
    </p>
  );
}

function EditedFields({ edit }: Pick<Tracked, 'edit'>): JSX.Element | null {
  const [first, ...others] = useMemo(() => (edit ? editedFields(edit) : []), [edit]);
  if (first === undefined) return null;
  return (
    <span class="clipped fields">
      ({first}
      {others.length > 0 && ` and ${others.length} more`})
    </span>
  );
}

export function EditView({ edit }: Required<Pick<Tracked, 'edit'>>): JSX.Element {
  const [old, current] = sidesOf(edit);
  return (
    <section class="edit">
      <h3>Your last edit</h3>
      {old && current && old !== current ? (
        <ObjectDiff left={old} right={current} headings={['Before', 'Now']} />
      ) : (
        <p class="note">{old ? 'It changed a value that is masked here.' : 'It added this object.'}</p>
      )}
    </section>
  );
}
