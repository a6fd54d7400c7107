import { randomUUID } from 'node:crypto';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CONFIG_FILE, readLayers } from '../config/layers.ts';
import type { Memory } from '../memory/settings.ts';
import { evaluate, render } from '../pipeline/evaluate.ts';
import { type Input, isSource, type Rendered } from '../pipeline/input.ts';
import { loadInputs } from '../pipeline/load.ts';
import type { Source } from '../sources/source.ts';
import { digest } from '../support/digest.ts';
import { messageOf, UnflapError } from '../support/errors.ts';
import { STANDARD_INPUT } from '../support/files.ts';
import { hasScheme } from '../support/url.ts';
import { processMemory } from './memory.ts';
import type { ServerOptions } from './options.ts';
import { createWatcher } from './watch.ts';

/** The source that the server was started on. */
export interface WatchedSource {
  /** The same after a restart on the same source. */
  readonly id: string;
  readonly name: string;
  /** Changes whenever one of its files does. */
  readonly revision: string;
  /** Rendered once for each revision. A chart's generated values hold still from one to the next. */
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
  const { UNFLAP_CONFIG: defaultsFile, UNFLAP_CRD_DIR: crdFolder } = process.env;
  const named = [paths, applications, valueFiles, configFile, crds, live, defaultsFile || [], crdFolder || []].flat();
  await watcher.add([...named.filter((path) => path !== '-' && !hasScheme(path)), ...first.flatMap(pathsOf)]);

  const memory = processMemory();

  async function renderAll(): Promise<Input[]> {
    const rendered: Input[] = [];
    for (const input of first ?? (await loadInputs(paths, options))) {
      await watcher.add(await listedCrds(input, options));
      // A render finds more files to watch, such as a base, even if it then fails.
      const rendering = renderSteadily(input, options, memory).finally(() => watcher.add(pathsOf(input)));
      rendered.push({ ...input, rendered: await rendering });
    }
    return rendered;
  }

  return {
    id: digest([...applications, ...paths].map((path) => resolve(path))),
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

/** Stored values can stop fitting the source, as when its Application moves. A preview then does without them. */
function renderSteadily(input: Input, options: ServerOptions, memory: Memory): Promise<Rendered> {
  return render(input, { ...options, diagnoses: true, memory }).catch((error) => {
    if (!(error instanceof UnflapError) || error.code !== 'state') throw error;
    return render(input, { ...options, diagnoses: true });
  });
}

/** What the configurations list under `crds`. A configuration that cannot be read is reported when it is used. */
async function listedCrds({ directories, config }: Input, { configFile }: ServerOptions): Promise<string[]> {
  const places = { defaultsFile: process.env.UNFLAP_CONFIG, apps: directories, parameter: config, configFile };
  const layers = await readLayers(places).catch(() => []);
  return layers.flatMap(({ crdPaths }) => crdPaths.map(({ path }) => path));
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
