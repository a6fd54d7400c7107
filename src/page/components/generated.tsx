import type { JSX } from 'preact';
import type { GeneratedField } from '../../server/preview.ts';
import { Card } from './card.tsx';

const TREATMENTS: Record<GeneratedField['treatment'], { badge: string; text: string }> = {
  kept: { badge: 'kept', text: 'unflap stores the first value, and serves it again after every edit.' },
  renewed: { badge: 'renewed on change', text: 'unflap makes a new value only when the rest of the output changes.' },
  checksum: {
    badge: 'checksum',
    text: 'unflap changes this checksum only when the content really changes, so the pods restart only then.',
  },
  sorted: { badge: 'sorted', text: 'Helm lists these keys in a random order. unflap always sorts them.' },
};

export function Generated({ fields }: { fields: readonly GeneratedField[] }): JSX.Element {
  return (
    <section class="generated">
      <h3>Generated values</h3>
      <p class="note">
        The chart gives these fields a new value on each render, so without unflap the Application keeps turning
        OutOfSync. The values on this page are made for the preview, and are not those in your cluster.
      </p>
      {[...Map.groupBy(fields, ({ treatment }) => treatment)].map(([treatment, alike]) => (
        <Card key={treatment} tone="accent" badge={TREATMENTS[treatment].badge} paths={alike.map(({ path }) => path)}>
          <p>{TREATMENTS[treatment].text}</p>
        </Card>
      ))}
    </section>
  );
}
