import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readManifests } from '../manifest/read.ts';
import type { Fields, Manifest } from '../manifest/value.ts';
import type { Source } from '../sources/source.ts';
import { ioError, UnflapError } from '../support/errors.ts';
import { readStandardInput, readText, STANDARD_INPUT } from '../support/files.ts';
import type { Flags, FlagValues } from './command.ts';

export const inputFlags = {
  app: { value: 'FILE', repeats: true, help: 'Take the source from an Application, in place of PATH' },
  repo: { value: 'DIR', help: "The repository's root (default: the Git checkout that holds the source)" },
  namespace: { short: 'n', value: 'NAME', help: 'The destination namespace' },
  'kube-version': { value: 'VERSION', help: "The cluster's Kubernetes version (default: the newest known)" },
  'api-versions': { value: 'LIST', repeats: true, help: 'The APIs that the cluster serves, joined by commas' },
  name: { value: 'NAME', help: "The Application's name, and so a chart's release name" },
  values: { short: 'f', value: 'FILE', repeats: true, help: 'A value file for a chart' },
  set: { value: 'KEY=VALUE', repeats: true, help: "A chart's value, as with helm --set" },
  'allow-empty': { help: 'Accept a source that yields no objects' },
} as const satisfies Flags;

export type InputFlags = FlagValues<typeof inputFlags>;

/** What is normalized in one go: a folder, the files on a command line, or one source of an Application. */
export interface Input {
  readonly name?: string;
  readonly namespace?: string;
  /** The Application's whole `spec`. */
  readonly spec?: Fields;
  readonly kubeVersion?: string;
  readonly apiVersions: readonly string[];
  /** The text of the `config` parameter. */
  readonly config?: string;
  /** Its charts, kustomizations and directories. A file is none. */
  readonly sources: readonly Source[];
  /** The files and folders whose change can change the result. A render adds those that it finds. */
  readonly watch: readonly string[];
  /** Reads the files anew on each call. `render` can stand in for the renderer of each source. */
  render(render?: (source: Source) => Promise<Manifest[]>): Promise<Manifest[]>;
}

export async function loadInputs(flags: InputFlags, operands: readonly string[]): Promise<Input[]> {
  if (flags.app && operands.length > 0) throw new UnflapError('usage', 'give either --app or paths, not both');

  const inputs: Input[] = [];
  for (const file of flags.app ?? []) {
    for (const { source, spec, config } of await (await import('../pipeline/application-inputs.ts')).readSources(
      file,
      flags,
    )) {
      const { name, namespace } = source.app;
      inputs.push(inputOf([source], [file], flags, { name, namespace: namespace || undefined, spec, config }));
    }
  }
  for (const paths of flags.app ? [] : groupPaths(operands)) {
    inputs.push(inputOf(await Promise.all(paths.map((path) => partAt(path, flags))), paths, flags));
  }

  if (flags.values || flags.set) {
    const { kindOf } = await import('../sources/kind.ts');
    const hasChart = inputs.some(({ sources }) => sources.some((source) => kindOf(source) === 'helm'));
    if (!hasChart) throw new UnflapError('usage', '--values and --set need a Helm chart');
  }
  return inputs;
}

export function targetOf(flags: InputFlags): Pick<Input, 'name' | 'namespace' | 'kubeVersion' | 'apiVersions'> {
  const apiVersions = flags['api-versions']?.flatMap((list) => list.split(',')).filter(Boolean) ?? [];
  return { name: flags.name, namespace: flags.namespace, kubeVersion: flags['kube-version'], apiVersions };
}

/** Folders are rendered apart, as the Applications that they stand for. Files belong together. */
function groupPaths(paths: readonly string[]): (readonly string[])[] {
  if (paths.length === 0) return [['.']];
  return paths.every(isFolder) ? paths.map((path) => [path]) : [paths];
}

type Part = Source | (() => Manifest[]);

/** Files and standard input load none of the renderers. */
async function partAt(path: string, flags: InputFlags): Promise<Part> {
  if (path === '-') {
    const text = readStandardInput();
    return () => readManifests(text, STANDARD_INPUT);
  }
  if (!isFolder(path) && !path.endsWith('.jsonnet')) return () => readManifests(readText(path), path);
  return (await import('../pipeline/local-sources.ts')).pathSource(path, flags);
}

function inputOf(
  parts: readonly Part[],
  paths: readonly string[],
  flags: InputFlags,
  facts: Partial<Input> = {},
): Input {
  const sources = parts.filter((part) => typeof part !== 'function');
  const named = [...paths, ...(flags.values ?? [])].filter((path) => path !== '-' && !path.includes('://'));
  return {
    ...targetOf(flags),
    ...facts,
    sources,
    get watch() {
      return [...named, ...sources.flatMap(pathsOf)];
    },
    async render(renderer = async (source) => (await import('../sources/render.ts')).renderSource(source)) {
      const manifests: Manifest[][] = [];
      for (const part of parts) manifests.push(typeof part === 'function' ? part() : await renderer(part));
      // In a pipe, no objects is what a failed command before us looks like. A source has its own check.
      if (sources.length === 0 && !flags['allow-empty'] && manifests.every(({ length }) => length === 0)) {
        const file = paths.map((path) => (path === '-' ? STANDARD_INPUT : path)).join(', ');
        throw new UnflapError('empty-output', 'there are no objects; if that is meant, add --allow-empty', { file });
      }
      return manifests.flat();
    },
  };
}

/** Its folder, and what it reached that lies neither in nor above it. */
function pathsOf({ directory, repository }: Source): string[] {
  const isElsewhere = (path: string): boolean =>
    !path.startsWith(`${directory}/`) && !`${directory}/`.startsWith(join(path, '/'));
  return [directory, ...[...(repository.reached ?? [])].filter(isElsewhere)];
}

function isFolder(path: string): boolean {
  try {
    return path !== '-' && statSync(path).isDirectory();
  } catch (error) {
    throw ioError(error, path);
  }
}
