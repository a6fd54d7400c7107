import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Icon, type IconName } from './icon.tsx';

interface Props {
  readonly icon: IconName;
  readonly label: string;
  readonly title?: string;
  readonly disabled?: boolean;
  run(): Promise<void>;
}

/** A button that shows, for a moment, how its work went. */
export function Action({ icon, label, run, ...attributes }: Props): JSX.Element {
  const [outcome, setOutcome] = useState<'good' | 'error'>();
  async function onClick(): Promise<void> {
    await run().then(
      () => setOutcome('good'),
      () => setOutcome('error'),
    );
    setTimeout(() => setOutcome(undefined), 1500);
  }
  return (
    <button type="button" class={outcome} onClick={onClick} {...attributes}>
      <Icon name={outcome ? ({ good: 'check', error: 'close' } as const)[outcome] : icon} />
      <span class="label">{label}</span>
      <span class="unseen" aria-live="polite">
        {outcome && { good: 'done', error: 'failed' }[outcome]}
      </span>
    </button>
  );
}
