import type { ComponentChildren, JSX, TargetedSubmitEvent } from 'preact';
import backup from '../../../examples/plain/backup.yaml';
import route from '../../../examples/plain/route.yaml';
import { formatLocation } from '../../support/errors.ts';
import { type Failure, saveToken } from '../server.ts';
import { Icon } from './icon.tsx';
import { Intake } from './intake.tsx';

export function Welcome({ onFiles }: { onFiles(files: File[]): void }): JSX.Element {
  const example = [new File([backup], 'backup.yaml'), new File([route], 'route.yaml')];
  return (
    <section class="welcome">
      <h1>Will it stay Synced?</h1>
      <p>See what unflap rewrites in your manifests, and what would still leave Argo CD OutOfSync after a sync.</p>
      <Intake part="manifests" onFiles={onFiles}>
        <button type="button" class="link" onClick={() => onFiles(example)}>
          Try an example
        </button>
      </Intake>
      <p class="hint">
        To follow a chart or a folder while you edit it, run <code>unflap serve PATH</code>.
      </p>
    </section>
  );
}

export function Loading(): JSX.Element {
  return (
    <p class="blank loading" role="status">
      <span class="spinner" />
      Rendering…
    </p>
  );
}

export function FailureNotice({ failure, children }: { failure: Failure; children: ComponentChildren }): JSX.Element {
  const { status, detail, file } = failure;
  const titles: Record<number, string> = { 0: 'The server is not answering', 503: 'The source does not render' };
  return (
    <section class="failure error" role="alert">
      <span class="emblem">
        <Icon name="alert" />
      </span>
      <div>
        <h2>{titles[status] ?? 'This input cannot be used'}</h2>
        {status === 0 ? (
          <p>{detail}</p>
        ) : (
          <pre>
            {file && <strong>{formatLocation({ ...failure, file })}: </strong>}
            {detail}
          </pre>
        )}
        {status === 503 && <p>The page refreshes when you save a fix.</p>}
      </div>
      {status !== 0 && children}
    </section>
  );
}

export function TokenForm({ failure }: { failure: Failure }): JSX.Element {
  function onSubmit(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    saveToken(String(new FormData(event.currentTarget).get('token')).trim());
  }
  return (
    <form class="welcome narrow" onSubmit={onSubmit}>
      <h1>Enter the token</h1>
      <p>
        This server was started with <code>UNFLAP_TOKEN</code>. The page keeps it until you close the tab.
      </p>
      <div class="actions">
        <input name="token" type="password" aria-label="Token" pattern="[ -~]+" required ref={focus} />
        <button type="submit" class="primary">
          Unlock
        </button>
      </div>
      <p class="hint error" role="alert">
        {failure.hadToken && 'The server did not accept that token.'}
      </p>
    </form>
  );
}

function focus(element: HTMLElement | null): void {
  element?.focus();
}
