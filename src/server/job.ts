import { targetOf } from '../cli/input.ts';
import { loadSettings, type Settings } from '../config/settings.ts';
import { fieldLocator } from '../pipeline/locate.ts';
import type { Normalized } from '../rules/normalize.ts';
import { UnflapError } from '../support/errors.ts';
import type { ServeFlags } from './flags.ts';
import { HttpError } from './problem.ts';
import type { KnownInput, WatchedSource } from './source.ts';
import type { Upload } from './upload.ts';

/** What one request works on. */
export interface Job extends Pick<Upload, 'crds' | 'live'> {
  readonly flags: ServeFlags;
  readonly inputs: readonly KnownInput[];
}

/** One input after the rules, in the shape that the reports take. */
export interface Result extends KnownInput, Pick<Settings, 'isOn'> {
  readonly normalized: Normalized;
}

/** An input without sources: nothing in it is rendered, and its configuration can name no file. */
export function uploadedJob(flags: ServeFlags, { manifests = [], config, crds, live, texts }: Upload): Job {
  const input: KnownInput = {
    ...targetOf(flags),
    config,
    sources: [],
    watch: [],
    locate: fieldLocator((file) => texts?.get(file)),
    render: async () => [...manifests],
  };
  return { flags, inputs: [input], crds, live };
}

export async function sourceJob(flags: ServeFlags, source: WatchedSource | undefined): Promise<Job> {
  if (!source) throw new HttpError(404, 'the server was started without a source');
  try {
    return { flags, inputs: await source.inputs() };
  } catch (error) {
    throw error instanceof UnflapError ? new HttpError(503, error) : error;
  }
}

export async function runJob({ flags, inputs, crds }: Job): Promise<Result[]> {
  const choices = { ...flags, configFile: flags.config, crdObjects: crds };
  const results: Result[] = [];
  for (const input of inputs) {
    const { normalize, isOn } = await loadSettings(input, choices, process.env);
    results.push({ ...input, isOn, normalized: await normalize(await input.render()) });
  }
  return results;
}
