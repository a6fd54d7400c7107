import { usesJq } from '../argocd/ignored-fields.ts';
import { loadSettings, type Settings } from '../config/settings.ts';
import { readManifests } from '../manifest/read.ts';
import type { Remembered } from '../memory/remember.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { childApplications } from '../rules/opt-in/child-applications.ts';
import type { Renderer } from '../sources/renderer.ts';
import type { Source } from '../sources/source.ts';
import { UnflapError } from '../support/errors.ts';
import type { TextFile } from '../support/files.ts';
import { noteUnrepeatable } from '../support/outside-inputs.ts';
import { type Input, isSource, type Rendered } from './input.ts';
import type { PipelineOptions } from './options.ts';

export function settingsOf(input: Input, options: PipelineOptions): Promise<Settings> {
  return loadSettings(input, options, process.env);
}

/** The one way through: source, objects, rules. */
export async function evaluate(input: Input, options: PipelineOptions, settings?: Settings): Promise<Evaluation> {
  settings ??= await settingsOf(input, options);
  const { normalize, isOn } = settings;
  const { manifests, changingFields, emptyLookups } = input.rendered ?? (await render(input, options, settings));
  const { name, namespace, cluster, apiVersions, spec, declared } = input;
  const jq = usesJq(spec) ? await (await import('./jq.ts')).openJq() : undefined;
  const locate = options.diagnoses ? (await import('./locate.ts')).fieldLocator(input) : undefined;
  const movesChildren = manifests.some(
    ({ object }) => object.kind.startsWith('Application') && isOn(childApplications.name, object, false),
  );
  const migratedSpec = movesChildren
    ? (await import('./child-applications.ts')).childMigrator(input, manifests)
    : undefined;
  const normalized = await normalize(manifests, migratedSpec);
  const placement = { name, namespace, cluster, apiVersions, spec, declared };
  return { ...placement, jq, normalized, changingFields, emptyLookups, isOn, locate };
}

/** One after the other, so that a long list does not start a renderer for each at once. */
export async function evaluateAll(inputs: readonly Input[], options: PipelineOptions): Promise<Evaluation[]> {
  const evaluations: Evaluation[] = [];
  for (const input of inputs) evaluations.push(await evaluate(input, options));
  return evaluations;
}

export async function render(input: Input, options: PipelineOptions, settings?: Settings): Promise<Rendered> {
  const { parts } = input;
  const all: Rendered[] = [];
  for (const part of parts) {
    if (!isSource(part)) all.push({ manifests: readManifests(part.text, part.file) });
    else {
      // Files and standard input load none of the renderers.
      const { withRenderer } = await import('../sources/render.ts');
      const own = settings ?? (await settingsOf(input, options));
      all.push(await withRenderer(part, (renderer) => renderWith(renderer, part, options, own)));
    }
  }
  const manifests = all.flatMap((each) => each.manifests);
  // In a pipe, no objects is what a failed command before us looks like. A source has its own check.
  if (!parts.some(isSource) && !options.allowEmpty && manifests.length === 0) {
    const file = (parts as TextFile[]).map((part) => part.file).join(', ');
    throw new UnflapError('empty-output', 'there are no objects; if that is meant, add --allow-empty', { file });
  }
  return {
    manifests,
    changingFields: all.flatMap((each) => each.changingFields ?? []),
    emptyLookups: all.flatMap((each) => each.emptyLookups ?? []),
  };
}

/** A chart's calls are answered only where its values are to be kept, or to be listed. */
export async function renderWith(
  renderer: Renderer,
  source: Source,
  { memory, match, diagnoses, liveValues, isDryRun }: PipelineOptions,
  { generated }: Settings,
): Promise<Rendered & { remembered?: Remembered }> {
  const { release } = renderer;
  // Its generated values are new each time.
  if (release && !memory) noteUnrepeatable();
  if (!release) return { manifests: await renderer.render() };
  if (!(memory || diagnoses || liveValues)) {
    const explain = async (error: unknown): Promise<never> => {
      // With its calls answered, the chart fails again, and the error says whether an empty lookup is the cause.
      if (error instanceof UnflapError && error.code === 'renderer') {
        await (await import('../memory/remember.ts')).remember(renderer, release, source, {});
      }
      throw error;
    };
    return { manifests: await renderer.render().catch(explain) };
  }
  const { remember } = await import('../memory/remember.ts');
  const { changingFieldsOf } = await import('../memory/account.ts');
  const { emptyLookupsOf } = await import('../memory/lookups.ts');
  const options = { memory, match, settings: generated, live: liveValues, isDryRun, findsOrder: diagnoses };
  const remembered = await remember(renderer, release, source, options);
  const found = diagnoses && {
    changingFields: changingFieldsOf(remembered),
    emptyLookups: await emptyLookupsOf(renderer, remembered.round),
  };
  return { manifests: remembered.manifests, remembered, ...found };
}

/** From paths to evaluated objects. */
export async function evaluatePaths(paths: readonly string[], options: PipelineOptions): Promise<Evaluation[]> {
  return evaluateAll(await (await import('./load.ts')).loadInputs(paths, options), options);
}
