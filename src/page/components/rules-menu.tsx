import type { JSX } from 'preact';
import type { Preview } from '../../server/preview.ts';
import type { RuleState } from '../../server/rules.ts';
import { count } from '../../support/count.ts';
import type { Choices } from '../server.ts';
import { Icon } from './icon.tsx';

interface Props {
  readonly preview: Preview;
  readonly switches: Choices['switches'];
  onSwitch(switches: Choices['switches']): void;
}

export function RulesMenu({ preview: { rules, objects }, switches, onSwitch }: Props): JSX.Element {
  const isOn = ({ name, enabled }: RuleState): boolean => switches.get(name) ?? enabled;
  const changes = objects.flatMap((object) => object.changes);

  function row(rule: RuleState): JSX.Element {
    const made = changes.filter((change) => change.rule === rule.name).length;
    return (
      <label key={rule.name}>
        <input
          type="checkbox"
          checked={isOn(rule)}
          onChange={({ currentTarget }) => onSwitch(new Map(switches).set(rule.name, currentTarget.checked))}
        />
        <code>{rule.name}</code>
        <span class="made">{made > 0 && count(made, 'change')}</span>
        <small>{rule.description}</small>
        {rule.risk && (
          <small>
            <strong>Risk:</strong> {rule.risk}
          </small>
        )}
      </label>
    );
  }

  return (
    <>
      <button type="button" title="Try rules on and off" popovertarget="rules">
        <Icon name="rules" />
        <span class="label">Rules</span>
        <span class="muted">
          {rules.filter(isOn).length}/{rules.length}
        </span>
      </button>
      <div id="rules" class="rules" popover="auto">
        <header>
          <p>Switches change this preview, not your files.</p>
          <button type="button" class="link" disabled={switches.size === 0} onClick={() => onSwitch(new Map())}>
            Reset
          </button>
        </header>
        <h3>On by default</h3>
        {rules.filter(({ risk }) => !risk).map(row)}
        <h3>Off unless you turn them on</h3>
        {rules.filter(({ risk }) => risk).map(row)}
      </div>
    </>
  );
}
