import { fileURLToPath } from 'node:url';
import { createApp } from '../../server/app.ts';
import { DEFAULT_PORT, readLive, type ServeFlags, serveFlags } from '../../server/flags.ts';
import { isLoopback } from '../../server/guards.ts';
import { listen } from '../../server/listen.ts';
import { watchSource } from '../../server/source.ts';
import { UnflapError } from '../../support/errors.ts';
import { type Command, choose, defineCommand } from '../command.ts';
import { print } from '../output.ts';
import { settingsFor } from '../settings.ts';

/** This module is built into dist/cli. */
const pageDirectory = fileURLToPath(new URL('../page', import.meta.url));

export const command: Command = defineCommand({
  usage: '[PATH...]',
  details: `With a PATH or --app, the page shows that source and follows its files. Without, it takes pasted manifests.
With UNFLAP_TOKEN set, requests must bring it as a bearer token.`,
  flags: serveFlags,
  async run(flags, operands) {
    const { host = '127.0.0.1' } = flags;
    const port = parsePort(flags.port);
    const token = process.env.UNFLAP_TOKEN?.trim();
    const isOnLoopback = isLoopback(host);
    const hasSource = operands.length > 0 || flags.app !== undefined;
    if (!isOnLoopback && !token) {
      throw new UnflapError('usage', `--host ${JSON.stringify(host)} is not loopback, so UNFLAP_TOKEN must be set`);
    }
    await checkFlags(flags, hasSource);
    // A log that cannot be written is no reason to stop serving.
    process.stderr.on('error', () => {});

    const source = hasSource ? await watchSource(flags, operands, log) : undefined;
    try {
      const stopped = stopSignal();
      const server = await listen(createApp({ flags, source, isOnLoopback, token, pageDirectory, log }), host, port);
      await print(`Serving ${source ? `${source.name} ` : ''}on ${server.url}\n`)
        .then(() => stopped)
        .finally(server.close);
    } finally {
      await source?.close();
    }
    return { output: '' };
  },
});

function parsePort(text = String(DEFAULT_PORT)): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new UnflapError('usage', `--port takes a number from 0 to 65535, not ${JSON.stringify(text)}`);
}

/** A wrong flag would fail every request, so it stops the start instead. */
async function checkFlags(flags: ServeFlags, hasSource: boolean): Promise<void> {
  choose('format', flags.output, ['yaml', 'json']);
  readLive(flags);
  if (hasSource) return;
  if (flags.values || flags.set) throw new UnflapError('usage', '--values and --set need a Helm chart');
  await (await settingsFor(flags, { sources: [], kubeVersion: flags['kube-version'] })).normalize([]);
}

function log(line: string): void {
  process.stderr.write(`${new Date().toISOString()} ${line}\n`);
}

function stopSignal(): Promise<unknown> {
  return new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
}
