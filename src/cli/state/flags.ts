import type { Selector } from '../../memory/admin/find.ts';
import type { Store } from '../../memory/stores/store.ts';
import type { Flags, FlagValues, Outcome } from '../command.ts';

export const stateFlags = {
  namespace: { short: 'n', value: 'NAME', help: 'Only this destination namespace' },
  chart: { value: 'NAME', help: 'Only this chart' },
  release: { value: 'NAME', help: 'Only this release' },
  'state-dir': { value: 'DIR', help: "A state directory, in place of the sidecar's store" },
  output: { short: 'o', value: 'FORMAT', help: 'list: text (the default) or json' },
  'warn-days': { value: 'DAYS', help: 'list: exit 1 this long before a certificate expires (default: 60)' },
  certificates: { help: 'forget: only certificates and their keys' },
  yes: { help: 'forget --certificates: go ahead although passwords change too' },
  'to-app': { value: 'NAME', help: "move: the Application's new name" },
  'to-namespace': { value: 'NAME', help: 'move: the new destination namespace' },
  'to-chart': { value: 'NAME', help: "move: the chart's new name" },
  'to-release': { value: 'NAME', help: 'move: the new release name' },
  'to-project': { value: 'NAME', help: 'move: the new project' },
  'to-repo': { value: 'URL', help: 'move: the new repository' },
  project: { value: 'NAME', help: "import: the Application's project" },
  repo: { value: 'URL', help: "import: the repoURL of the Application's source" },
} as const satisfies Flags;

type StateFlags = FlagValues<typeof stateFlags>;

export type Action = (store: Store, selector: Selector, flags: StateFlags, file: string) => Promise<Outcome>;
