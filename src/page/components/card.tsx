import type { ComponentChildren, JSX } from 'preact';
import { copy } from '../export.ts';
import { Action } from './action.tsx';

interface Props {
  readonly tone: string;
  readonly badge: string;
  readonly path?: string;
  readonly children: ComponentChildren;
}

export function Card({ tone, badge, path, children }: Props): JSX.Element {
  return (
    <section class="card">
      <header>
        <span class={`badge ${tone}`}>{badge}</span>
        {path && <code>{path}</code>}
      </header>
      {children}
    </section>
  );
}

export function Remedy({ title, text }: { title: string; text: string }): JSX.Element {
  return (
    <figure class="remedy">
      <figcaption>{title}</figcaption>
      <pre>{text.trimEnd()}</pre>
      <Action icon="copy" label="Copy" title="Copy the remedy" run={() => copy(text)} />
    </figure>
  );
}
