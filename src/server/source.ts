import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { applicationOf } from '../cli/application.ts';
import { type Input, loadInputs } from '../cli/input.ts';
import { settingsFor } from '../cli/settings.ts';
import type { Application } from '../findings/subject.ts';
import { messageOf } from '../support/errors.ts';
import { STANDARD_INPUT } from '../support/files.ts';
import type { ServeFlags } from './flags.ts';
import { createWatcher } from './watch.ts';

/** An input with what `check` can know about it, whatever rules are on. */
export type KnownInput = Input & Omit<Application, 'normalized' | 'isOn'>;

/** The source that the server was started on. */
export interface WatchedSource {
  readonly name: string;
  /** Changes whenever one of its files does. */
  readonly revision: string;
  /** Rendered once for each revision, so that a chart's random values hold still between edits. */
  inputs(): Promise<readonly KnownInput[]>;
  close(): Promise<void>;
}

/** One save is often several writes. */
const QUIET_MILLISECONDS = 100;

export async function watchSource(
  flags: ServeFlags,
  operands: readonly string[],
  log: (line: string) => void,
): Promise<WatchedSource> {
  const first = await loadInputs(flags, operands);
  // A wrong flag stops the start. A source that does not render is for the page to show.
  for (const input of first) await (await settingsFor(flags, input)).normalize([]);

  let revision = randomUUID();
  let rendering: Promise<KnownInput[]> | undefined;
  let quiet: NodeJS.Timeout | undefined;

  function onChange(): void {
    clearTimeout(quiet);
    quiet = setTimeout(() => {
      [revision, rendering, quiet] = [randomUUID(), undefined, undefined];
    }, QUIET_MILLISECONDS);
  }

  const watcher = createWatcher(onChange, (error) => log(`cannot watch for changes: ${messageOf(error)}`));
  await watcher.add(
    [first.flatMap(({ watch }) => watch), flags.config ?? [], flags.crds ?? [], flags.live ?? []].flat(),
  );

  async function render(): Promise<KnownInput[]> {
    // An edit can point an Application elsewhere. Only paths can include standard input, which is read once.
    const inputs = flags.app ? await loadInputs(flags, operands) : first;
    const rendered: KnownInput[] = [];
    // A render finds more files to watch, such as a base, even if it then fails.
    for (const input of inputs) rendered.push(await renderOnce(flags, input).finally(() => watcher.add(input.watch)));
    return rendered;
  }

  return {
    name: (flags.app ?? operands).map((path) => (path === '-' ? STANDARD_INPUT : path)).join(', '),
    get revision() {
      return revision;
    },
    async inputs() {
      if (quiet) await sleep(QUIET_MILLISECONDS);
      // A failure is not kept: it may be the network's.
      rendering ??= render().catch((error) => {
        rendering = undefined;
        throw error;
      });
      return rendering;
    },
    close: watcher.close,
  };
}

async function renderOnce(flags: ServeFlags, input: Input): Promise<KnownInput> {
  const { normalized, ...facts } = await applicationOf(input, await settingsFor(flags, input));
  const manifests = normalized.manifests.map(({ rendered, origin }) => ({ object: rendered, origin }));
  return { ...input, ...facts, render: async () => manifests };
}
