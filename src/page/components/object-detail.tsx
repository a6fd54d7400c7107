import type { JSX } from 'preact';
import type { Finding } from '../../findings/check.ts';
import { formatPath } from '../../manifest/path.ts';
import type { RuleState } from '../../server/rules.ts';
import type { Tracked } from '../history.ts';
import { Capped } from './capped.tsx';
import { Card, Remedy } from './card.tsx';
import { Generated } from './generated.tsx';
import { EditView } from './last-edit.tsx';
import { LiveView } from './live-view.tsx';
import { ObjectDiff, ObjectListing } from './side-by-side.tsx';

interface Props {
  readonly tracked: Tracked;
  readonly rules: readonly RuleState[];
}

const SEVERITIES = ['error', 'warning', 'notice'];

export function ObjectDetail({ tracked: { object, edit }, rules }: Props): JSX.Element {
  const { id, application, origin, rendered, normalized, causes, changes, forgone, generated, findings, live } = object;
  const reasonFor = (rule: string): string | undefined => rules.find(({ name }) => name === rule)?.reason;
  return (
    <article class="detail">
      <header>
        <h2>
          <span class="muted">{id.kind}</span> {id.name}
        </h2>
        <p>
          {[application && `Application ${application}`, id.namespace && `Namespace ${id.namespace}`, origin]
            .filter(Boolean)
            .join(' · ')}
        </p>
      </header>

      {edit && <EditView edit={edit} />}
      {live && <LiveView live={live} shownNotes={causes.map(({ message }) => message)} />}

      {findings.length + forgone.length > 0 && <h3>What unflap does not fix</h3>}
      <Capped items={groupAlike(findings)} step={20}>
        {({ name, severity, paths, message, consequence, remedy }) => (
          <Card tone={severity} badge={name} paths={paths}>
            <p>
              {message} <span class="muted">{consequence}</span>
            </p>
            <Remedy title={remedy.text} text={remedy.snippet} />
          </Card>
        )}
      </Capped>
      {[...Map.groupBy(forgone, ({ rule }) => rule)].map(([rule, left]) => (
        <Card key={rule} tone="warning" badge={`${rule} is off`} paths={left.map(({ path }) => formatPath(path))}>
          <p>{reasonFor(rule)}</p>
        </Card>
      ))}

      {generated.length > 0 && <Generated fields={generated} />}

      {rendered && (
        <>
          <h3>{normalized ? 'What unflap changes' : 'No rule changes this object'}</h3>
          <Capped items={causes} step={5}>
            {({ path, message }) => (
              <Card tone="accent" badge="why it flaps" paths={[path]}>
                <p>{message}</p>
              </Card>
            )}
          </Capped>
          {normalized ? (
            <ObjectDiff
              left={rendered}
              right={normalized}
              headings={['From your source', 'Sent to Argo CD']}
              changes={changes}
              reasonFor={reasonFor}
            />
          ) : (
            <ObjectListing json={rendered} />
          )}
        </>
      )}
    </article>
  );
}

/** Findings that differ only in their path share a card. The worst come first. */
function groupAlike(findings: readonly Finding[]): (Finding & { paths: string[] })[] {
  const groups = Map.groupBy(findings, ({ name, message, remedy }) => JSON.stringify([name, message, remedy]));
  return [...groups.values()]
    .map((alike) => ({ ...(alike[0] as Finding), paths: alike.flatMap(({ path }) => path ?? []) }))
    .sort((left, right) => SEVERITIES.indexOf(left.severity) - SEVERITIES.indexOf(right.severity));
}
