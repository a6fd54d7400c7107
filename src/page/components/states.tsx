import type { ComponentChildren, JSX, TargetedSubmitEvent } from 'preact';
import { useState } from 'preact/hooks';
import backup from '../../../examples/plain/backup.yaml';
import route from '../../../examples/plain/route.yaml';
import { formatLocation } from '../../support/errors.ts';
import { type Failure, getStatus, saveToken } from '../server.ts';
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

interface NoticeProps {
  readonly failure: Failure;
  readonly title?: string;
  readonly tone?: 'error' | 'warning';
  /** Its buttons. */
  readonly children: ComponentChildren;
}

export function FailureNotice({ failure, title, tone = 'error', children }: NoticeProps): JSX.Element {
  const { status, detail, file } = failure;
  const titles: Record<number, string> = { 0: 'The server is not answering', 503: 'The source does not render' };
  return (
    <section class={`failure ${tone}`} role="alert">
      <span class="emblem">
        <Icon name="alert" />
      </span>
      <div>
        <h2>{title ?? titles[status] ?? 'This input cannot be used'}</h2>
        {status === 0 ? (
          <p>{detail} This page keeps trying.</p>
        ) : (
          <pre>
            {file && <strong>{formatLocation({ ...failure, file })}: </strong>}
            {detail}
          </pre>
        )}
        {status === 503 && <p>The page refreshes when you save a fix.</p>}
      </div>
      <div class="actions">{children}</div>
    </section>
  );
}

export function TokenForm(): JSX.Element {
  const [refusals, setRefusals] = useState(0);
  async function onSubmit(event: TargetedSubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    saveToken(String(new FormData(event.currentTarget).get('token')).trim());
    event.currentTarget.reset();
    await getStatus().catch(({ status }: Failure) => status === 401 && setRefusals((old) => old + 1));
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
        {refusals === 1 && 'The server did not accept that token.'}
        {refusals > 1 && `The server did not accept that token either (${refusals} tries).`}
      </p>
    </form>
  );
}

function focus(element: HTMLElement | null): void {
  element?.focus();
}
