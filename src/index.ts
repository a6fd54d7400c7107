import { evaluate } from './pipeline/evaluate.ts';
import { loadInputs } from './pipeline/load.ts';
import type { RenderOptions } from './pipeline/render-options.ts';
import type { Normalized } from './rules/normalize.ts';
import { UnflapError } from './support/errors.ts';

export { diff } from './diff/diff.ts';
export type { ApplicationDiff, Difference, DiffReport, ObjectDiff } from './diff/report.ts';
export { type ExplainReport, explain } from './explain/explain.ts';
export { type CheckReport, check, type Finding } from './findings/check.ts';
export type { ObjectId } from './manifest/identity.ts';
export { formatPath, type Path } from './manifest/path.ts';
export { readManifests } from './manifest/read.ts';
export type { Fields, KubeObject, Manifest, Value } from './manifest/value.ts';
export { type OutputFormat, toJson, writeObjects } from './manifest/write.ts';
export type { Change } from './rules/draft.ts';
export { type Normalized, type NormalizedManifest, type NormalizeOptions, normalize } from './rules/normalize.ts';
export { type ErrorCode, type Location, UnflapError } from './support/errors.ts';

export type { RenderOptions };

/** Renders a chart, a kustomization, a directory or a file, and normalizes it under its `.unflap.yaml`. */
export async function render(path: string, options: RenderOptions = {}): Promise<Normalized> {
  const [input, other] = await loadInputs([path], options);
  if (!input || other) throw new UnflapError('usage', 'holds several Applications; render each source', { file: path });
  return (await evaluate(input, options)).normalized;
}
