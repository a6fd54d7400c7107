import type { JSX } from 'preact';
import type { Preview } from '../../server/preview.ts';
import { Remedy } from './card.tsx';

type Application = NonNullable<Preview['applications']>[number];

const MODES: Record<Application['mode'], string> = {
  'client-side': 'client-side apply',
  'server-side-apply': 'server-side apply',
  'server-side-diff': 'server-side diff',
};
const STATUSES: Record<Application['argoCd'], string> = {
  synced: 'shows Synced',
  'out-of-sync': 'shows OutOfSync',
  'sync-fails': 'fails to sync',
  'diff-fails': 'fails to compare',
};
const VERDICTS: Record<Application['verdict'], string> = {
  settles: 'Nothing needs doing.',
  'unflap-fixes': 'One sync through unflap fixes that.',
  drift: 'Git and the cluster really differ.',
  'needs-decision': 'A sync will not fix that, with or without unflap.',
};

/** What Argo CD shows for one Application, and the configuration that its differences call for. */
export function ApplicationVerdict({ name, mode, argoCd, verdict, remedies }: Application): JSX.Element {
  const sentence = (
    <>
      {name && <strong>{name}: </strong>}
      With {MODES[mode]}, Argo CD {STATUSES[argoCd]}. {VERDICTS[verdict]}
    </>
  );
  if (remedies.length === 0) return <p class="application">{sentence}</p>;
  return (
    <details class="application">
      <summary>
        {sentence} <span class="more">Suggested configuration</span>
      </summary>
      {remedies.map((remedy) => (
        <Remedy key={remedy.text} {...remedy} />
      ))}
    </details>
  );
}
