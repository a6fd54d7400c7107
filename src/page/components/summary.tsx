import type { JSX } from 'preact';
import type { Preview } from '../../server/preview.ts';
import { count } from '../../support/count.ts';
import {
  differsFromLive,
  hasError,
  hasFindings,
  isRewritten,
  needsAttention,
  type View,
  views,
  viewsOf,
} from '../standing.ts';
import { ApplicationVerdict } from './application-verdict.tsx';
import { Icon } from './icon.tsx';

interface Props {
  readonly preview: Preview;
  readonly view: View;
  onView(view: View): void;
}

/** The answer, and the counts behind it. Each count narrows the list. */
export function Summary({ preview, view, onView }: Props): JSX.Element {
  const { tone, headline, detail } = verdict(preview);
  return (
    <section class="summary" aria-label="Summary">
      <div class={`verdict ${tone}`} role="status">
        <span class="emblem">
          <Icon name={tone === 'good' ? 'check' : 'alert'} />
        </span>
        <div>
          <h1>{headline}</h1>
          <p>{detail}</p>
        </div>
      </div>
      <div class="counts" role="radiogroup" aria-label="Show">
        {viewsOf(preview).map((name) => (
          <label key={name}>
            <input type="radio" name="view" class="unseen" checked={name === view} onChange={() => onView(name)} />
            <strong>{preview.objects.filter(views[name].includes).length.toLocaleString('en')}</strong>{' '}
            {views[name].label}
          </label>
        ))}
      </div>
      {preview.applications?.map((application, index) => (
        <ApplicationVerdict key={index} {...application} />
      ))}
    </section>
  );
}

function verdict({ objects }: Preview): { tone: string; headline: string; detail: string } {
  const flapping = objects.filter(needsAttention);
  const drifted = objects.filter(differsFromLive).length;
  const rewritten = objects.filter(isRewritten);
  const changes = count(rewritten.flatMap((object) => object.changes).length, 'change');
  const generated = objects.flatMap((object) => object.generated).length;
  const work = [
    rewritten.length > 0 && `makes ${changes} to ${count(rewritten.length, 'object')}`,
    generated > 0 && `holds ${count(generated, 'generated value')} still`,
  ].filter(Boolean);

  if (objects.length === 0) {
    return { tone: 'warning', headline: 'No objects', detail: 'Argo CD would prune all that this Application has.' };
  }
  if (drifted > 0) {
    const missing = objects.filter(({ live }) => live?.status === 'missing').length;
    const detail = [
      missing > 0 && `${count(missing, 'object')} not found among the live objects.`,
      flapping.length > 0
        ? `${count(flapping.length, 'object')} may also flap.`
        : 'Nothing in the manifests is left to flap.',
    ];
    const headline = `${count(drifted, 'object')} out of sync with the cluster`;
    return { tone: 'warning', headline, detail: detail.filter(Boolean).join(' ') };
  }
  if (flapping.length > 0) {
    const causes = flapping.flatMap(({ findings, forgone }) => [
      ...findings.filter(({ severity }) => severity !== 'notice').map(({ name }) => name),
      ...forgone.map(({ rule }) => `${rule} is off`),
    ]);
    const willFail = flapping.some(hasError);
    return {
      tone: willFail ? 'error' : 'warning',
      headline: `${count(flapping.length, 'object')} may still flap${willFail ? ' or fail' : ''}`,
      detail: [...new Set(causes)].join(' · '),
    };
  }
  const noted = objects.filter(hasFindings).length;
  const caveat = noted > 0 ? ` There are notes on ${count(noted, 'object')}.` : '';
  return {
    tone: 'good',
    headline: 'Nothing left to flap',
    detail: (work.length > 0 ? `unflap ${work.join(', and ')}.` : 'No rule has anything to change.') + caveat,
  };
}
