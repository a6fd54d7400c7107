import type { ComponentChildren, JSX } from 'preact';
import { copy } from '../export.ts';
import { Action } from './action.tsx';
import { breakAtDots } from './break-at-dots.tsx';

interface Props {
  readonly tone: string;
  readonly badge: string;
  readonly paths: readonly string[];
  readonly children: ComponentChildren;
}

const MOST_PATHS = 8;

export function Card({ tone, badge, paths, children }: Props): JSX.Element {
  return (
    <section class="card">
      <header>
        <span class={`badge ${tone}`}>{badge}</span>
        <code>
          {breakAtDots(paths.slice(0, MOST_PATHS).join('\n'))}
          {paths.length > MOST_PATHS && `\nand ${paths.length - MOST_PATHS} more`}
        </code>
      </header>
      {children}
    </section>
  );
}

export function Remedy({ title, text }: { title: string; text: string }): JSX.Element {
  if (!text) return <p class="advice">{title}</p>;
  return (
    <figure class="remedy">
      <figcaption>{title}</figcaption>
      <pre>{text.trimEnd()}</pre>
      <Action icon="copy" label="Copy" title="Copy this text" run={() => copy(text)} />
    </figure>
  );
}
