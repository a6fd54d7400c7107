import type { Flags, FlagValues } from '../cli/command.ts';
import { inputFlags } from '../cli/input.ts';
import { settingsFlags } from '../cli/settings.ts';
import { readManifests } from '../manifest/read.ts';
import type { Manifest } from '../manifest/value.ts';
import { readText } from '../support/files.ts';

export const DEFAULT_PORT = 8637;

export const serveFlags = {
  port: { short: 'p', value: 'N', help: `The port to listen on (default: ${DEFAULT_PORT}; 0 takes a free one)` },
  host: { value: 'ADDRESS', help: 'The address to listen on (default: 127.0.0.1). Beyond loopback, set UNFLAP_TOKEN' },
  live: {
    value: 'FILE',
    repeats: true,
    help: 'Live objects for the page to compare with, as kubectl get -o yaml prints them',
  },
  output: {
    short: 'o',
    value: 'FORMAT',
    help: 'What a request gets that accepts anything: yaml (the default) or json',
  },
  ...inputFlags,
  ...settingsFlags,
} as const satisfies Flags;

export type ServeFlags = FlagValues<typeof serveFlags>;

export function readLive({ live }: ServeFlags): Manifest[] | undefined {
  return live?.flatMap((file) => readManifests(readText(file), file));
}
