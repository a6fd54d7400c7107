import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { ioError, UnflapError } from '../support/errors.ts';
import { readOperand, STANDARD_INPUT, type TextFile } from '../support/files.ts';
import { type Input, isSource, placementOf } from './input.ts';
import { localDirectory, pathSource } from './local-sources.ts';
import type { PipelineOptions } from './options.ts';

const STARTS_WITH_LIST = /^(?:\s|#[^\n]*\n|---\s)*(?:-\s|\[)/;

/** The inputs at these paths. With `applications`, the paths also name files of Applications. */
export async function loadInputs(paths: readonly string[], options: PipelineOptions): Promise<Input[]> {
  const inputs = options.applications
    ? await (await import('./application-inputs.ts')).applicationInputs([...options.applications, ...paths], options)
    : (await Promise.all(groupPaths(paths).map((group) => inputsAt(group, options)))).flat();
  if (options.valueFiles || options.set) {
    const { kindOf } = await import('../sources/kind.ts');
    const hasChart = inputs.some(({ parts }) => parts.filter(isSource).some((source) => kindOf(source) === 'helm'));
    if (!hasChart) throw new UnflapError('usage', '--values and --set need a Helm chart');
  }
  return inputs;
}

/** Each folder is rendered separately, like an Application. Files are rendered together. */
function groupPaths(paths: readonly string[]): (readonly string[])[] {
  if (paths.length === 0) return [['.']];
  return paths.every(isFolder) ? paths.map((path) => [path]) : [paths];
}

async function inputsAt(paths: readonly string[], options: PipelineOptions): Promise<Input[]> {
  const parts = paths.map((path) =>
    isFolder(path) || path.endsWith('.jsonnet') ? pathSource(path, options) : readOperand(path),
  );
  const sources = parts.filter(isSource);
  const files = parts.filter((part): part is TextFile => !isSource(part));
  // A top-level list is not a manifest. It is how "argocd appset generate" prints Applications.
  if (sources.length === 0 && files.every(({ text }) => STARTS_WITH_LIST.test(text) && text.includes('argoproj.io/'))) {
    return (await import('./application-inputs.ts')).applicationInputs(files, options);
  }
  const folders = new Set(files.flatMap(({ file }) => (file === STANDARD_INPUT ? [] : dirname(file))));
  const directories = sources.length > 0 ? sources : [...folders].map((folder) => localDirectory(folder, options));
  return [{ ...placementOf(options), parts, directories }];
}

function isFolder(path: string): boolean {
  try {
    return path !== '-' && statSync(path).isDirectory();
  } catch (error) {
    throw ioError(error, path);
  }
}
