import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { useWindowEvent } from '../hooks.ts';

interface Props {
  readonly part: 'manifests' | 'live';
  readonly current?: readonly File[];
  /** More buttons. */
  readonly children?: ComponentChildren;
  onFiles(files: File[]): void;
}

const WORDING = {
  manifests: { name: 'pasted manifests', hint: 'the output of helm template or kustomize build', action: 'Preview' },
  live: {
    name: 'pasted live objects',
    hint: 'the output of kubectl get -o yaml --show-managed-fields',
    action: 'Compare',
  },
};
/** A text area stalls on more. */
const LONGEST_EDITABLE = 500_000;

/** Takes text that is typed or pasted, and files that are dropped or chosen. */
export function Intake({ part, current = [], children, onFiles }: Props): JSX.Element {
  const { name, hint, action } = WORDING[part];
  const [text, setText] = useState('');
  const [isDragging, setDragging] = useState(false);
  const area = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const editable = current.find((file) => file.name === name && file.size < LONGEST_EDITABLE);
  const submit = (content: string): void => onFiles([new File([content], name)]);

  // A file is copied, as a browser refuses to send one again that has since changed on disk.
  async function take(files: FileList | null | undefined): Promise<void> {
    const copies = [...(files ?? [])].map(async (file) => new File([await file.arrayBuffer()], file.name));
    if (copies.length > 0) onFiles(await Promise.all(copies));
  }

  useEffect(() => area.current?.focus(), []);
  useWindowEvent('dragleave', () => setDragging(false));
  useWindowEvent('dragover', (event) => {
    event.preventDefault();
    setDragging(true);
  });
  useWindowEvent('drop', (event) => {
    setDragging(false);
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    void take(event.dataTransfer.files);
  });

  // What is pasted whole goes straight to the preview, so its Secrets are never on screen.
  function onPaste(event: ClipboardEvent): void {
    const pasted = event.clipboardData?.getData('text');
    if (text.trim() || !pasted?.trim()) return;
    event.preventDefault();
    submit(pasted);
  }

  return (
    <div class="intake" data-dragging={isDragging}>
      <textarea
        ref={area}
        aria-label={part === 'live' ? 'Live objects' : 'Manifests'}
        placeholder={`Paste YAML or JSON here, or drop files.\nFor example, ${hint}.`}
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onPaste={onPaste}
        onKeyDown={({ key, ctrlKey, metaKey }) => key === 'Enter' && (ctrlKey || metaKey) && submit(text)}
      />
      <div class="actions">
        <button type="button" class="primary" disabled={!text.trim()} onClick={() => submit(text)}>
          {action}
        </button>
        <button type="button" onClick={() => picker.current?.click()}>
          Choose files…
        </button>
        <input ref={picker} type="file" multiple hidden onChange={(event) => take(event.currentTarget.files)} />
        {editable && (
          <button type="button" title="Shows it unmasked" onClick={async () => setText(await editable.text())}>
            Edit what I pasted
          </button>
        )}
        <span class="spacer" />
        {current.length > 0 && (
          <button type="button" class="quiet" onClick={() => onFiles([])}>
            Clear
          </button>
        )}
        {children}
      </div>
    </div>
  );
}
