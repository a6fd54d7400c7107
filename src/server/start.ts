import { fileURLToPath } from 'node:url';
import { evaluate } from '../pipeline/evaluate.ts';
import { readLive } from '../pipeline/live.ts';
import { UnflapError } from '../support/errors.ts';
import { createApp } from './app.ts';
import { isLoopback } from './guards.ts';
import { uploadedInput } from './inputs.ts';
import { type Listener, listen } from './listen.ts';
import type { ServerOptions } from './options.ts';
import { watchSource } from './source.ts';

/** This module is built into dist/cli. */
const pageDirectory = fileURLToPath(new URL('../page', import.meta.url));

/** Serves the page and the API. With paths or Applications it also follows that source, and gives its name. */
export async function startServer(
  paths: readonly string[],
  options: ServerOptions,
  host: string,
  port: number,
): Promise<Listener & { readonly source?: string }> {
  const token = process.env.UNFLAP_TOKEN?.trim();
  const isOnLoopback = isLoopback(host);
  const hasSource = paths.length > 0 || options.applications !== undefined;
  if (!isOnLoopback && !token) {
    throw new UnflapError('usage', `--host ${JSON.stringify(host)} is not loopback, so UNFLAP_TOKEN must be set`);
  }
  // A wrong option would fail every request, so it stops the start instead.
  readLive(options.live ?? []);
  if (!hasSource) {
    if (options.valueFiles || options.set) throw new UnflapError('usage', '--values and --set need a Helm chart');
    await evaluate(uploadedInput({}, options), options);
  }
  // A log that cannot be written is no reason to stop serving.
  process.stderr.on('error', () => {});

  const source = hasSource ? await watchSource(paths, options, log) : undefined;
  try {
    const { url, close } = await listen(
      createApp({ options, source, isOnLoopback, token, pageDirectory, log }),
      host,
      port,
    );
    return { url, source: source?.name, close: () => close().finally(source?.close) };
  } catch (error) {
    await source?.close();
    throw error;
  }
}

function log(line: string): void {
  process.stderr.write(`${new Date().toISOString()} ${line}\n`);
}
