import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { describeFailure, type Failure } from '../server.ts';
import { Icon, type IconName } from './icon.tsx';

interface Props {
  readonly icon: IconName;
  readonly label: string;
  readonly title?: string;
  readonly disabled?: boolean;
  run(): Promise<void>;
}

/** A button that shows a tick for a moment, or says why its work failed. */
export function Action({ icon, label, run, ...attributes }: Props): JSX.Element {
  const [isDone, setDone] = useState(false);
  const [problem, setProblem] = useState<string>();
  async function onClick(): Promise<void> {
    setProblem(undefined);
    try {
      await run();
      setDone(true);
      setTimeout(() => setDone(false), 1500);
    } catch (error) {
      setProblem(error instanceof Error ? error.message : describeFailure(error as Failure));
    }
  }
  return (
    <>
      <button type="button" class={isDone ? 'good' : undefined} onClick={onClick} {...attributes}>
        <Icon name={isDone ? 'check' : icon} />
        <span class="label">{label}</span>
        <span class="unseen" aria-live="polite">
          {isDone && 'done'}
        </span>
      </button>
      {problem && (
        <div class="toast error" role="alert">
          <p>
            <strong>{label} failed.</strong> {problem}
          </p>
          <button type="button" class="quiet" aria-label="Dismiss" onClick={() => setProblem(undefined)}>
            <Icon name="close" />
          </button>
        </div>
      )}
    </>
  );
}
