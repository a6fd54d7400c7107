import { isOnPlugin } from '../diff/object.ts';
import { identify } from '../manifest/identity.ts';
import { valueAt } from '../manifest/path.ts';
import { isEqual, type Manifest, type Value } from '../manifest/value.ts';
import type { Memory } from '../memory/settings.ts';
import type { ChangingField, Evaluation } from '../rules/evaluation.ts';
import { withRenderer } from '../sources/render.ts';
import { evaluate, renderWith, settingsOf } from './evaluate.ts';
import { type Input, isSource } from './input.ts';
import type { PipelineOptions } from './options.ts';

/**
 * Renders a chart again with the generated values of its live objects, so that a diff finds only what really differs.
 * On the plugin, it also compares those values with the stored ones, if it can read the store.
 */
export async function withLiveValues(
  input: Input,
  first: Evaluation,
  live: readonly Manifest[],
  options: PipelineOptions,
  store?: Memory,
): Promise<Evaluation> {
  if (!first.changingFields?.length) return first;
  const evaluation = await evaluate(input, { ...options, diagnoses: true, liveValues: live });
  const stored = store && isOnPlugin(evaluation) ? await storedRender(input, { ...options, memory: store }) : undefined;
  if (!stored) return evaluation;
  const rendered = evaluation.normalized.manifests.map((manifest) => ({ ...manifest, object: manifest.rendered }));
  const valueIn = (manifests: readonly Manifest[], { object: id, path }: ChangingField): Value | undefined =>
    valueAt(manifests.find(({ object }) => JSON.stringify(identify(object)) === JSON.stringify(id))?.object, path);
  const changingFields = evaluation.changingFields?.map((field) => {
    const kept = field.hasLiveValue ? valueIn(stored, field) : undefined;
    return { ...field, differsFromStore: kept !== undefined && !isEqual(kept, valueIn(rendered, field)) };
  });
  return { ...evaluation, changingFields };
}

/** `first` has each input's evaluation, in the same order. */
export async function allWithLiveValues(
  inputs: readonly Input[],
  first: readonly Evaluation[],
  live: readonly Manifest[],
  options: PipelineOptions,
  store?: Memory,
): Promise<Evaluation[]> {
  const evaluations: Evaluation[] = [];
  for (const [index, input] of inputs.entries()) {
    evaluations.push(await withLiveValues(input, first[index] as Evaluation, live, options, store));
  }
  return evaluations;
}

async function storedRender(input: Input, options: PipelineOptions): Promise<readonly Manifest[] | undefined> {
  const source = input.parts.find(isSource);
  const settings = await settingsOf(input, options);
  const rendering =
    source &&
    withRenderer(source, (renderer) =>
      renderWith(renderer, source, { ...options, diagnoses: false, isDryRun: true }, settings),
    );
  // Most users have no permission to read the store.
  const rendered = await rendering?.catch(() => undefined);
  return rendered?.remembered?.receipt?.record ? rendered.manifests : undefined;
}
