import { normalizeRepoUrl } from '../../argocd/repo-url.ts';
import { formatId, identify } from '../../manifest/identity.ts';
import type { Manifest } from '../../manifest/value.ts';
import type { Selector } from '../../memory/admin/find.ts';
import { importObjects } from '../../memory/admin/import.ts';
import { formatIdentity } from '../../memory/identity.ts';
import { packImport, unpackImport } from '../../memory/import/pack.ts';
import type { Memory } from '../../memory/settings.ts';
import { importValues, type ValueImport } from '../../pipeline/import-values.ts';
import { type Input, isSource } from '../../pipeline/input.ts';
import { readLive } from '../../pipeline/live.ts';
import { loadInputs } from '../../pipeline/load.ts';
import { kindOf } from '../../sources/kind.ts';
import { UnflapError } from '../../support/errors.ts';
import type { Outcome } from '../output.ts';
import { line } from '../text/terminal.ts';
import { openLedger, REFRESH } from './change.ts';

interface ImportFlags {
  readonly project?: string;
  readonly repo?: string;
  readonly app?: string;
  readonly source?: string;
  readonly values?: string[];
  readonly set?: string[];
  readonly kubeVersion?: string;
  readonly apiVersions?: string[];
}

export async function importLive(
  memory: Required<Memory>,
  selector: Selector,
  file: string,
  flags: ImportFlags,
): Promise<Outcome> {
  const live = unpackImport(packImport(readLive([file]).map(({ object }) => object)));
  if (live.length === 0) throw new UnflapError('usage', 'the input holds no object to import');
  const report = await (flags.app || flags.source ? withSource : withoutSource)(memory, selector, live, flags);
  return { output: report + REFRESH };
}

async function withSource(
  memory: Required<Memory>,
  selector: Selector,
  live: readonly Manifest[],
  flags: ImportFlags,
): Promise<string> {
  const { app, source, values: valueFiles, set, kubeVersion, apiVersions, project, repo } = flags;
  if (source && !(project && repo && selector.namespace)) {
    throw new UnflapError('usage', '--source needs --namespace, --project and --repo');
  }
  const placement = app ? { applications: [app] } : { name: selector.app, namespace: selector.namespace };
  const options = { ...placement, valueFiles, set, kubeVersion, apiVersions, memory };
  const inputs = (await loadInputs(source ? [source] : [], options)).filter(({ name }) => name === selector.app);
  if (inputs.length === 0)
    throw new UnflapError('usage', `holds no Application "${selector.app}"`, { file: String(app) });

  const { description } = await memory.openStore();
  let report = '';
  for (const input of inputs) {
    const result = await importValues(owned(input, flags, selector.release), live, options);
    if (result) report += describeImport(result, description);
  }
  return report || line([`Application "${selector.app}" generates no values, so nothing was stored.`]);
}

/** The flags say what a folder cannot. */
function owned(input: Input, { project, repo }: ImportFlags, releaseName: string | undefined): Input {
  const parts = input.parts.filter(isSource).map((source) => ({
    ...source,
    app: { ...source.app, project: project ?? source.app.project, repoURL: repo ?? source.app.repoURL },
    options: {
      ...source.options,
      ...(releaseName && kindOf(source) === 'helm' && { helm: { ...source.options.helm, releaseName } }),
    },
  }));
  return { ...input, parts };
}

function describeImport({ identity, taken, changing }: ValueImport, store: string): string {
  const listed = (fields: readonly string[]): string => fields.map((field) => line([field], 2)).join('');
  const took =
    taken.length > 0
      ? line([`Took over for ${formatIdentity(identity)}, into ${store}:`]) + listed(taken)
      : line([`The input has no generated value of ${formatIdentity(identity)}.`]);
  return (
    took +
    (changing.length > 0
      ? `The next sync still changes:\n${listed(changing)}`
      : 'No generated value, Secret or ConfigMap will change.\n')
  );
}

async function withoutSource(
  memory: Required<Memory>,
  selector: Selector,
  live: readonly Manifest[],
  { project, repo }: ImportFlags,
): Promise<string> {
  const ledger = await openLedger(memory, selector);
  await importObjects(ledger, live, { project, repo: repo && normalizeRepoUrl(repo) });
  const listed = live.map(({ object }) => {
    const keys = Object.keys(object.data ?? {}).join(', ');
    return line([`${formatId(identify(object))}${keys && `: ${keys}`}`], 2);
  });
  const hasWorkload = live.some(({ object }) => object.spec);
  return [
    line([`Stored for ${formatIdentity(ledger.identity)}, in ${ledger.store.description}:`]),
    ...listed,
    'The next render takes its generated values from these objects, and drops the rest. A generated value in any other\n',
    `object will still change${hasWorkload ? '' : ', and so will the checksums that restart pods: import the workloads too'}.\n`,
    'To see each field, add --app with the Application.\n',
  ].join('');
}
