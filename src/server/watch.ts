import { randomUUID } from 'node:crypto';
import { basename, resolve } from 'node:path';
import { watch } from 'chokidar';
import { applicationOf } from '../cli/application.ts';
import { type Input, loadInputs } from '../cli/input.ts';
import { settingsFor } from '../cli/settings.ts';
import { messageOf } from '../errors.ts';
import type { ServeFlags } from './flags.ts';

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
/** What Git, npm and editors write by themselves. */
const NOISE = /^(?:\.git|node_modules|\.idea|\.DS_Store|\.#.*|\..*\.sw.|.*~|.*\.log)$/;

export async function watchSource(
  flags: ServeFlags,
  operands: readonly string[],
  log: (line: string) => void,
): Promise<WatchedSource> {
  const first = await loadInputs(flags, operands);
  // A wrong flag stops the start. A source that does not render is for the page to show.
  for (const input of first) await (await settingsFor(flags, input)).normalize([]);
  const watched = new Set<string>();
  const watcher = watch([], {
    ignoreInitial: true,
    ignored: (path) => NOISE.test(basename(path)) && !watched.has(path),
  });
  let revision = randomUUID();
  let rendering: Promise<Input[]> | undefined;
  let quiet: NodeJS.Timeout | undefined;

  function follow(inputs: readonly Input[]): void {
    const paths = [...inputs.flatMap((input) => input.watch), flags.config ?? [], flags.crds ?? [], flags.live ?? []];
    const added = paths.flat().flatMap((path) => (watched.has(resolve(path)) ? [] : resolve(path)));
    for (const path of added) watched.add(path);
    if (added.length > 0) watcher.add(added);
  }

  async function render(): Promise<Input[]> {
    // An edit can point an Application elsewhere. Only paths can include standard input, which is read once.
    const inputs = flags.app ? await loadInputs(flags, operands) : first;
    follow(inputs);
    const rendered: Input[] = [];
    for (const input of inputs) {
      const { normalized, ...facts } = await applicationOf(input, await settingsFor(flags, input));
      const manifests = normalized.manifests.map(({ rendered: object, origin }) => ({ object, origin }));
      rendered.push({ ...input, ...facts, render: async () => manifests });
    }
    return rendered;
  }

  watcher.on('error', (error) => log(`cannot watch for changes: ${messageOf(error)}`));
  watcher.on('all', () => {
    clearTimeout(quiet);
    quiet = setTimeout(() => {
      [revision, rendering] = [randomUUID(), undefined];
    }, QUIET_MILLISECONDS).unref();
  });
  follow(first);
  if (watched.size > 0) await new Promise<void>((ready) => watcher.once('ready', ready));

  return {
    name: (flags.app ?? operands).join(', '),
    get revision() {
      return revision;
    },
    inputs() {
      // A failure is not kept: it may be the network's.
      rendering ??= render().catch((error) => {
        rendering = undefined;
        throw error;
      });
      return rendering;
    },
    close: () => watcher.close(),
  };
}
