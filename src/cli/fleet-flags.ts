import { isatty } from 'node:tty';
import { Command, InvalidArgumentError } from '@commander-js/extra-typings';
import type { FleetOptions } from '../fleet/fleet.ts';
import { lists, value } from './flags.ts';

type FleetFlags = Pick<FleetOptions, 'selector' | 'context' | 'stateNamespace'> & {
  readonly project?: string[];
  readonly destination?: Record<string, string>;
};

const STDERR = 2;
/** Without a terminal, progress is logged once for this many Applications. */
const LOGGED_EVERY = 25;

/** A command that works on the Applications in a cluster, with the flags that all of those share. */
export function fleetCommand(name: string): Command<[string[]], FleetFlags> {
  return new Command(name)
    .argument('[app...]', "An Application's name, or NAMESPACE/NAME outside Argo CD's namespace")
    .option('-l, --selector <labels>', 'Only the Applications with these labels, as with kubectl', value)
    .option('-p, --project <name>', 'Only the Applications of this project (repeatable)', lists)
    .option('--context <name>', "The kubeconfig context for Argo CD's cluster (default: the current one)", value)
    .option(
      '--destination <cluster=context>',
      'The kubeconfig context to use for a destination; cluster is its name or URL in Argo CD (repeatable)',
      contextPairs,
    )
    .option('--state-namespace <name>', "The sidecar's UNFLAP_STATE_NAMESPACE (default: unflap-state)", value);
}

export function fleetOptions(names: string[], { project, destination, ...others }: FleetFlags): FleetOptions {
  return { ...others, names, projects: project, destinations: destination, onProgress };
}

function contextPairs(text: string, earlier: Record<string, string> | undefined): Record<string, string> {
  const [, cluster, context] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!cluster || !context) throw new InvalidArgumentError('It takes CLUSTER=CONTEXT.');
  return { ...earlier, [cluster]: context };
}

function onProgress(step: string, done: number, total: number): void {
  const text = `${step} ${done} of ${total} Applications`;
  if (isatty(STDERR)) process.stderr.write(`\r\x1b[K${done < total ? text : ''}`);
  else if (done > 0 && done % LOGGED_EVERY === 0) process.stderr.write(`${text}\n`);
}
