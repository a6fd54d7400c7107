import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Dialog } from './components/dialog.tsx';
import { Intake } from './components/intake.tsx';
import { FailureNotice, Loading, TokenForm, Welcome } from './components/states.tsx';
import { Toolbar } from './components/toolbar.tsx';
import { Workspace } from './components/workspace.tsx';
import { usePreview, useStatus, useWindowEvent } from './hooks.ts';
import type { Choices } from './server.ts';

export function App(): JSX.Element {
  const [choices, setChoices] = useState<Choices>({ manifests: [], live: [], switches: new Map() });
  const [editing, setEditing] = useState<'manifests' | 'live'>();
  const status = useStatus();
  const hasFiles = choices.manifests.length > 0;
  const source = hasFiles ? undefined : status.value?.source;
  const hasInput = hasFiles || source !== undefined;
  const { value: snapshot, failure: previewFailure, isLoading } = usePreview(choices, status);
  const failure = status.failure ?? previewFailure;
  const liveProblem = snapshot?.preview.liveProblem;

  // Rules and live objects that were chosen for one source mean nothing for the next.
  const lastSource = useRef<string>(undefined);
  useLayoutEffect(() => {
    if (lastSource.current) choose({ live: [], switches: new Map() });
    lastSource.current = source?.id;
  }, [source?.id]);

  // With nowhere to drop it, the browser would leave the page for the file.
  useWindowEvent('dragenter', ({ dataTransfer }) => {
    if (hasInput && !editing && dataTransfer?.types.includes('Files')) setEditing(source ? 'live' : 'manifests');
  });

  function choose(changes: Partial<Choices>): void {
    setChoices((old) => ({ ...old, ...changes }));
    setEditing(undefined);
  }

  function notice(): JSX.Element | undefined {
    if (failure) {
      const isInputAtFault = hasFiles && failure.status !== 0;
      return (
        <FailureNotice failure={failure}>
          {!status.failure && (
            <button type="button" onClick={() => (isInputAtFault ? setEditing('manifests') : choose({}))}>
              {isInputAtFault ? 'Change the input' : 'Try again'}
            </button>
          )}
        </FailureNotice>
      );
    }
    return (
      liveProblem && (
        <FailureNotice failure={liveProblem} title="The live objects were not compared" tone="warning">
          <button type="button" onClick={() => setEditing('live')}>
            Change them
          </button>
          {choices.live.length > 0 && (
            <button type="button" onClick={() => choose({ live: [] })}>
              Remove them
            </button>
          )}
        </FailureNotice>
      )
    );
  }

  function content(): JSX.Element | undefined {
    if (snapshot) return <Workspace snapshot={snapshot} isStale={failure !== undefined} />;
    if (failure) return undefined;
    return hasInput || !status.value ? <Loading /> : <Welcome onFiles={(manifests) => choose({ manifests })} />;
  }

  const needsToken = failure?.status === 401;
  return (
    <>
      <Toolbar
        source={source?.name}
        choices={choices}
        preview={snapshot?.preview}
        isLoading={isLoading}
        hasFailed={failure !== undefined}
        onSwitch={(switches) => choose({ switches })}
        onEdit={setEditing}
      />
      <main aria-busy={isLoading}>
        {needsToken ? <TokenForm /> : notice()}
        {!needsToken && content()}
      </main>
      {editing && (
        <Dialog title={editing === 'live' ? 'Live objects' : 'Manifests'} onClose={() => setEditing(undefined)}>
          <Intake
            part={editing}
            current={choices[editing]}
            failure={editing === 'live' ? liveProblem : previewFailure}
            onFiles={(files) => choose({ [editing]: files })}
          />
        </Dialog>
      )}
    </>
  );
}
