import { type Path, valueAt, withValueAt } from '../manifest/path.ts';
import type { KubeObject } from '../manifest/value.ts';
import { type ChangingField, changingFieldsIn } from '../rules/evaluation.ts';
import { advice, command } from './commands.ts';
import type { Judgement } from './judge.ts';
import { compare, type Found, type Pair, pairOf } from './pair.ts';

const REASONS: Record<ChangingField['treatment'], string> = {
  kept: 'The chart generates a new value each time Argo CD renders it, so each sync replaces it. unflap keeps it.',
  renewed:
    'The chart puts a random value or the time here on each render. unflap changes it only when something else changes.',
  checksum:
    'This is a checksum of a generated value, so it changes on each render and each sync restarts the pods. unflap keeps it stable.',
  sorted: "The chart lists a map's keys here, and Helm gives them in a random order. unflap sorts them.",
};

/** A Secret's `stringData` is compared as the `data` that it becomes. */
function overlaps(rendered: Path, compared: Path): boolean {
  const path = rendered[0] === 'stringData' && compared[0] === 'data' ? rendered.with(0, 'data') : rendered;
  return path.every((step, index) => index >= compared.length || step === compared[index]);
}

/** Whether a difference exists only because the chart generated a new value. */
export function isRegenerated({ desiredPath }: Found, { manifest, evaluation }: Pair): boolean {
  return changingFieldsIn(evaluation, manifest.rendered).some(
    ({ path, hasLiveValue }) => !hasLiveValue && overlaps(path, desiredPath),
  );
}

/**
 * The generated fields that Argo CD shows as differences. Without the plugin that is every one that it compares, since
 * the next render changes them all.
 */
export function generatedDifferences(
  pair: Pair,
  regenerated: readonly Found[],
  isOnPlugin: boolean,
): [Path, Judgement][] {
  const { manifest, evaluation, live } = pair;
  const fields = live ? changingFieldsIn(evaluation, manifest.rendered) : [];
  const differs = ({ path, differsFromStore }: ChangingField): boolean =>
    differsFromStore === true || regenerated.some(({ desiredPath }) => overlaps(path, desiredPath));
  const shown = (isOnPlugin ? fields.filter(differs) : fields).filter(({ path }) => isCompared(path, pair));
  return shown.map((field) => [field.path, isOnPlugin ? onPlugin(field, pair) : natively(field, pair)]);
}

/** False if the Application ignores the field. Tests that by changing the value and comparing again. */
function isCompared(path: Path, { manifest, live, evaluation }: Pair): boolean {
  const object = withValueAt(manifest.object, path, 'YW5vdGhlcg==') as KubeObject;
  if (valueAt(manifest.object, path) === undefined || !live) return false;
  return compare(object, pairOf({ ...manifest, object }, live, evaluation)).some(({ desiredPath }) =>
    overlaps(path, desiredPath),
  );
}

function adoption({ evaluation: { name, declared } }: Pair): string {
  return declared && name ? command('unflap', 'adopt', name.replace('_', '/')) : '';
}

function natively({ treatment }: ChangingField, pair: Pair): Judgement {
  const title =
    'Take over the running values with "unflap adopt", and then move the Application to unflap with "unflap migrate".';
  return { class: 'generated', reason: REASONS[treatment], remedies: [{ title, text: adoption(pair) }] };
}

function onPlugin({ differsFromStore }: ChangingField, pair: Pair): Judgement {
  if (!differsFromStore) {
    const reason =
      'The chart generates this value. unflap gives it a new one because something else in the output has changed.';
    return { class: 'generated', reason, remedies: [advice('Sync the Application.')] };
  }
  return {
    class: 'generated',
    reason:
      'The chart generates this value, and the one that unflap has stored differs from the live one. A sync replaces the live value.',
    remedies: [{ title: 'To keep the live value, adopt it. Otherwise sync.', text: adoption(pair) }],
  };
}
