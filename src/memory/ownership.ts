import type { ApplicationMatch } from '../argocd/live-application.ts';
import { UnflapError } from '../support/errors.ts';
import { formatIdentity, stateCommand } from './identity.ts';
import type { Owner, StateRecord } from './stores/record.ts';

/**
 * Whether a request may be served a record's values. A name can pass from one team to another, so it is not enough.
 * `stale` is a record that no Application ever used.
 */
export function accessTo(
  { owner: recorded }: StateRecord,
  owner: Owner,
  match: ApplicationMatch | undefined,
): 'own' | 'stale' | 'foreign' {
  // Argo CD 2.x sends no project.
  const isSameProject = !recorded.project || !owner.project || recorded.project === owner.project;
  if (isSameProject && recorded.repo === owner.repo) return 'own';
  if (match?.kind === 'matched' && match.application.uid === recorded.uid) return 'own';
  // An edit that is being validated can change the project or the repository. A stranger's request differs in both.
  const isEdit = recorded.repo === owner.repo || (owner.project !== '' && recorded.project === owner.project);
  if (match?.kind === 'namesake' && match.application.uid === recorded.uid && isEdit) return 'own';
  return recorded.isProvisional && match?.kind === 'matched' ? 'stale' : 'foreign';
}

export function foreignError({ identity, owner: recorded }: StateRecord, owner: Owner): UnflapError {
  const differing = (['project', 'repo'] as const).filter((part) => owner[part] && recorded[part] !== owner[part]);
  const what = differing.map((part) => (part === 'repo' ? 'repository' : part)).join(' and ') || 'repository';
  const move = stateCommand('move', identity, ...differing.flatMap((part) => [`--to-${part}`, owner[part]]));
  return new UnflapError(
    'state',
    `the generated values of ${formatIdentity(identity)} belong to another ${what}.\nIf it is the same Application, run: ${move}\n` +
      `To start with new values instead, run: ${stateCommand('forget', identity)}`,
  );
}

/** A moved record fails its old name's renders, or an Application that is not renamed yet would get new passwords. */
export function checkNotMoved({ identity, movedTo }: StateRecord): void {
  if (!movedTo) return;
  throw new UnflapError(
    'state',
    `the generated values of ${formatIdentity(identity)} were moved to ${formatIdentity(movedTo)}. ` +
      `To start with new values instead, run: ${stateCommand('forget', identity)}`,
  );
}
