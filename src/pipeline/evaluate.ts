import { usesJq } from '../argocd/ignored-fields.ts';
import { loadSettings, type Settings } from '../config/settings.ts';
import { readManifests } from '../manifest/read.ts';
import type { Manifest } from '../manifest/value.ts';
import type { ChangingField, Evaluation } from '../rules/evaluation.ts';
import type { Source } from '../sources/source.ts';
import { UnflapError } from '../support/errors.ts';
import type { TextFile } from '../support/files.ts';
import { type Input, isSource, type Rendered } from './input.ts';
import type { PipelineOptions } from './options.ts';

export function settingsOf(input: Input, options: PipelineOptions): Promise<Settings> {
  return loadSettings(input, options, process.env);
}

/** The one way through: source, objects, rules. */
export async function evaluate(input: Input, options: PipelineOptions, settings?: Settings): Promise<Evaluation> {
  const { normalize, isOn } = settings ?? (await settingsOf(input, options));
  const diagnoses = options.diagnoses && isOn('changing-field');
  const { manifests, changingFields } = input.rendered ?? (await render(input, { ...options, diagnoses }));
  const { name, namespace, cluster, apiVersions, spec, declared } = input;
  const jq = usesJq(spec) ? await (await import('./jq.ts')).openJq() : undefined;
  const locate = options.diagnoses ? (await import('./locate.ts')).fieldLocator(input) : undefined;
  const normalized = await normalize(manifests);
  return { name, namespace, cluster, apiVersions, spec, declared, jq, normalized, changingFields, isOn, locate };
}

/** One after the other, so that a long list does not start a renderer for each at once. */
export async function evaluateAll(inputs: readonly Input[], options: PipelineOptions): Promise<Evaluation[]> {
  const evaluations: Evaluation[] = [];
  for (const input of inputs) evaluations.push(await evaluate(input, options));
  return evaluations;
}

export async function render({ parts }: Input, options: PipelineOptions): Promise<Rendered> {
  const manifests: Manifest[][] = [];
  const changingFields: ChangingField[] = [];
  for (const part of parts) {
    manifests.push(isSource(part) ? await renderOne(part, options) : readManifests(part.text, part.file));
    if (isSource(part) && options.diagnoses) changingFields.push(...(await changingFieldsOf(part)));
  }
  // In a pipe, no objects is what a failed command before us looks like. A source has its own check.
  if (!parts.some(isSource) && !options.allowEmpty && manifests.every(({ length }) => length === 0)) {
    const file = (parts as TextFile[]).map((part) => part.file).join(', ');
    throw new UnflapError('empty-output', 'there are no objects; if that is meant, add --allow-empty', { file });
  }
  return { manifests: manifests.flat(), changingFields };
}

/** Files and standard input load none of the renderers. */
async function renderOne(source: Source, { memory }: PipelineOptions): Promise<Manifest[]> {
  if (memory) return (await import('../memory/local.ts')).renderRemembering(source, memory);
  return (await import('../sources/render.ts')).renderSource(source);
}

async function changingFieldsOf(source: Source): Promise<ChangingField[]> {
  const { kindOf } = await import('../sources/kind.ts');
  if (kindOf(source) !== 'helm') return [];
  const { withHelm } = await import('../sources/helm/prepare.ts');
  return withHelm(source, (await import('../memory/changing-fields.ts')).changingFields);
}

/** From paths to evaluated objects. */
export async function evaluatePaths(paths: readonly string[], options: PipelineOptions): Promise<Evaluation[]> {
  return evaluateAll(await (await import('./load.ts')).loadInputs(paths, options), options);
}
