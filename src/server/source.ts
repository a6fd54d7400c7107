import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CONFIG_FILE } from '../config/layers.ts';
import { evaluate, render } from '../pipeline/evaluate.ts';
import { type Input, isSource } from '../pipeline/input.ts';
import { loadInputs } from '../pipeline/load.ts';
import type { Source } from '../sources/source.ts';
import { messageOf } from '../support/errors.ts';
import { STANDARD_INPUT } from '../support/files.ts';
import { hasScheme } from '../support/url.ts';
import type { ServerOptions } from './options.ts';
import { createWatcher } from './watch.ts';

/** The source that the server was started on. */
export interface WatchedSource {
  readonly name: string;
  /** Changes whenever one of its files does. */
  readonly revision: string;
  /** Rendered once for each revision, so that a chart's random values hold still between edits. */
  inputs(): Promise<readonly Input[]>;
  close(): Promise<void>;
}

/** One save is often several writes. */
const QUIET_MILLISECONDS = 100;

export async function watchSource(
  paths: readonly string[],
  options: ServerOptions,
  log: (line: string) => void,
): Promise<WatchedSource> {
  let first: Input[] | undefined = await loadInputs(paths, options);
  // A wrong option stops the start. A source that does not render is for the page to show.
  for (const input of first) await evaluate({ ...input, rendered: { manifests: [] } }, options);

  let revision = randomUUID();
  let rendering: Promise<Input[]> | undefined;
  let quiet: NodeJS.Timeout | undefined;

  function onChange(): void {
    clearTimeout(quiet);
    quiet = setTimeout(() => {
      [revision, first, rendering, quiet] = [randomUUID(), undefined, undefined, undefined];
    }, QUIET_MILLISECONDS);
  }

  const watcher = createWatcher(onChange, (error) => log(`cannot watch for changes: ${messageOf(error)}`));
  const { applications = [], valueFiles = [], configFile = [], crds = [], live = [] } = options;
  const named = [paths, applications, valueFiles, configFile, crds, live].flat();
  await watcher.add([...named.filter((path) => path !== '-' && !hasScheme(path)), ...first.flatMap(pathsOf)]);

  async function renderAll(): Promise<Input[]> {
    const rendered: Input[] = [];
    for (const input of first ?? (await loadInputs(paths, options))) {
      // A render finds more files to watch, such as a base, even if it then fails.
      const rendering = render(input, { ...options, diagnoses: true }).finally(() => watcher.add(pathsOf(input)));
      rendered.push({ ...input, rendered: await rendering });
    }
    return rendered;
  }

  return {
    name: [...applications, ...paths].map((path) => (path === '-' ? STANDARD_INPUT : path)).join(', '),
    get revision() {
      return revision;
    },
    async inputs() {
      if (quiet) await sleep(QUIET_MILLISECONDS);
      // A failure is not kept: it may be the network's.
      rendering ??= renderAll().catch((error) => {
        rendering = undefined;
        throw error;
      });
      return rendering;
    },
    close: watcher.close,
  };
}

/** The files and folders, beside those that the user named, whose change can change the result. */
function pathsOf({ parts, directories }: Input): string[] {
  return [
    ...parts.filter(isSource).flatMap(reachedBy),
    ...directories.map(({ directory }) => join(directory, CONFIG_FILE)),
  ];
}

/** Its folder, and what it reached that lies neither in nor above it. */
function reachedBy({ directory, repository }: Source): string[] {
  const isElsewhere = (path: string): boolean =>
    !path.startsWith(`${directory}/`) && !`${directory}/`.startsWith(join(path, '/'));
  return [directory, ...[...(repository.reached ?? [])].filter(isElsewhere)];
}
