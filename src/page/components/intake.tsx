import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../support/errors.ts';
import { decodeText } from '../../support/text.ts';
import { copyOf, droppedFiles } from '../files.ts';
import { useWindowEvent } from '../hooks.ts';
import { describeFailure, type Failure } from '../server.ts';
import { Editor } from './editor.tsx';

interface Props {
  readonly part: 'manifests' | 'live';
  readonly current?: readonly File[];
  /** What is wrong with the current files. The one that it names is opened at its line. */
  readonly failure?: Failure;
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

/** Takes text that is typed or pasted, and files that are dropped or chosen. */
export function Intake({ part, current = [], failure, children, onFiles }: Props): JSX.Element {
  const { name, hint, action } = WORDING[part];
  const [text, setText] = useState('');
  const [opened, setOpened] = useState<File>();
  const [problem, setProblem] = useState(failure && describeFailure(failure));
  const [isDragging, setDragging] = useState(false);
  const picker = useRef<HTMLInputElement>(null);
  const faulty = current.find((file) => file.name === failure?.file);
  const editable = faulty ?? (current.length === 1 ? current[0] : undefined);
  const report = (error: unknown): void => setProblem(messageOf(error));

  async function open(file: File): Promise<void> {
    setText(decodeText(new Uint8Array(await file.arrayBuffer()), file.name).replace(/\r\n?/g, '\n'));
    setOpened(file);
  }

  function submit(content: string): void {
    if (!content.trim()) return;
    const edited = new File([content], opened?.name ?? name);
    onFiles(opened ? current.map((file) => (file === opened ? edited : file)) : [edited]);
  }

  function take(files: Promise<File[]>): void {
    files.then((taken) => taken.length > 0 && onFiles(taken), report);
  }

  useLayoutEffect(() => void (faulty && open(faulty).catch(report)), []);
  useWindowEvent('dragleave', () => setDragging(false));
  useWindowEvent('dragover', (event) => {
    event.preventDefault();
    setDragging(true);
  });
  useWindowEvent('drop', (event) => {
    setDragging(false);
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    take(droppedFiles(event.dataTransfer));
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
      {problem && (
        <p class="problem error" role="alert">
          {problem}
        </p>
      )}
      <Editor
        key={opened}
        initial={text}
        at={opened && opened === faulty ? failure : undefined}
        aria-label={part === 'live' ? 'Live objects' : 'Manifests'}
        placeholder={`Paste YAML or JSON here, or drop files or a folder.\nFor example, ${hint}.`}
        onText={setText}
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
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) =>
            take(Promise.all([...(currentTarget.files ?? [])].map((file) => copyOf(file))))
          }
        />
        {editable && !opened && (
          <button type="button" title="Secrets are not masked there" onClick={() => open(editable).catch(report)}>
            Edit the current text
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
