import { type CommandUnknownOpts, InvalidArgumentError } from '@commander-js/extra-typings';
import { outputOption, value, values } from '../flags.ts';
import { action, print } from '../output.ts';
import { pipelineOptions, sourceCommand } from '../source-flags.ts';

const DEFAULT_PORT = 8637;

export const serveCommand: CommandUnknownOpts = sourceCommand('serve')
  .summary('Serve a live preview page and an HTTP API')
  .description(
    'Serve a live preview page and an HTTP API. With a path or --app, the page shows that source and refreshes when its files change. ' +
      'Otherwise you paste manifests into it. If UNFLAP_TOKEN is set, requests must send it as a bearer token.',
  )
  .option('-p, --port <n>', 'The port to listen on; 0 picks a free one', port, DEFAULT_PORT)
  .option(
    '--host <address>',
    'The address to listen on. Set UNFLAP_TOKEN if other machines can reach it',
    value,
    '127.0.0.1',
  )
  .option(
    '--live <file>',
    'Live objects for the page to compare with, as "kubectl get -o yaml" prints them (repeatable)',
    values,
  )
  .addOption(outputOption('The response format when the Accept header names none', ['yaml', 'json']))
  .action(
    action(async (paths, { port, host, live, output, ...flags }) => {
      const { startServer } = await import('../../server/start.ts');
      const stopped = new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
      const server = await startServer(paths, { ...pipelineOptions(flags), live, format: output }, host, port);
      await print(`Serving ${server.source ? `${server.source} ` : ''}on ${server.url}\n`)
        .then(() => stopped)
        .finally(server.close);
      return { output: '' };
    }),
  );

function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError('It takes a number from 0 to 65535.');
}
