import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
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
  const source = status.value?.source;
  const hasInput = source !== undefined || choices.manifests.length > 0;
  const preview = usePreview(choices, hasInput && !status.failure ? (source?.revision ?? '') : undefined);
  const failure = status.failure ?? (hasInput ? preview.failure : undefined);

  // With nowhere to drop it, the browser would leave the page for the file.
  useWindowEvent('dragenter', ({ dataTransfer }) => {
    if (hasInput && !editing && dataTransfer?.types.includes('Files')) setEditing(source ? 'live' : 'manifests');
  });

  function choose(changes: Partial<Choices>): void {
    setChoices((old) => ({ ...old, ...changes }));
    setEditing(undefined);
  }

  function content(): JSX.Element | undefined {
    if (failure?.status === 401) return <TokenForm failure={failure} />;
    if (preview.value) return <Workspace preview={preview.value} isStale={failure !== undefined} />;
    if (failure) return undefined;
    return hasInput || !status.value ? <Loading /> : <Welcome onFiles={(manifests) => choose({ manifests })} />;
  }

  return (
    <>
      <Toolbar
        source={source?.name}
        choices={choices}
        preview={preview.value}
        isLoading={preview.isLoading}
        hasFailed={failure !== undefined}
        onSwitch={(switches) => choose({ switches })}
        onEdit={setEditing}
      />
      <main aria-busy={preview.isLoading}>
        {failure && failure.status !== 401 && (
          <FailureNotice failure={failure}>
            <button type="button" onClick={() => (source ? choose({}) : setEditing('manifests'))}>
              {source ? 'Try again' : 'Change the input'}
            </button>
          </FailureNotice>
        )}
        {content()}
      </main>
      {editing && (
        <Dialog title={editing === 'live' ? 'Live objects' : 'Manifests'} onClose={() => setEditing(undefined)}>
          <Intake part={editing} current={choices[editing]} onFiles={(files) => choose({ [editing]: files })} />
        </Dialog>
      )}
    </>
  );
}
