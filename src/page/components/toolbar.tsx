import type { JSX } from 'preact';
import type { Preview } from '../../server/preview.ts';
import { copy, download } from '../export.ts';
import { type Choices, getOutput } from '../server.ts';
import { Action } from './action.tsx';
import { Icon } from './icon.tsx';
import { RulesMenu } from './rules-menu.tsx';

interface Props {
  readonly source?: string;
  readonly choices: Choices;
  readonly preview?: Preview;
  readonly isLoading: boolean;
  readonly hasFailed: boolean;
  onSwitch(switches: Choices['switches']): void;
  onEdit(part: 'manifests' | 'live'): void;
}

export function Toolbar({ source, choices, preview, isLoading, hasFailed, onSwitch, onEdit }: Props): JSX.Element {
  const files = choices.manifests.map(({ name }) => name).join(', ');
  const disabled = hasFailed || preview?.objects.length === 0;
  const output = { disabled, title: 'All that Argo CD would get, with the real values of Secrets' };
  return (
    <header class="toolbar" data-loading={isLoading && preview !== undefined}>
      <span class="brand">
        <img src="logo.svg" alt="" />
        <span class="label">unflap</span>
      </span>
      {source && (
        <span class="source" title={`Watching ${source}`}>
          <span class={`dot ${hasFailed ? 'error' : 'good'}`} />
          <span class="clipped">{source}</span>
        </span>
      )}
      {files && (
        <button type="button" class="source quiet" title="Change the manifests" onClick={() => onEdit('manifests')}>
          <span class="clipped">{files}</span>
          <Icon name="edit" />
        </button>
      )}
      <span class="spacer" />
      {preview && (
        <>
          <RulesMenu preview={preview} switches={choices.switches} onSwitch={onSwitch} />
          <button type="button" title="Compare with live objects" onClick={() => onEdit('live')}>
            <Icon name="compare" />
            <span class="label">Live objects</span>
          </button>
          <Action icon="copy" label="Copy" run={() => copy(getOutput(choices))} {...output} />
          <Action icon="download" label="Download" run={() => getOutput(choices).then(download)} {...output} />
        </>
      )}
    </header>
  );
}
