import { listApplications } from '../../fleet/applications.ts';
import { loadKubeconfig } from '../../kubernetes/kubeconfig.ts';
import { identify } from '../../manifest/identity.ts';
import { stringAt } from '../../manifest/path.ts';
import type { Selector } from '../../memory/admin/find.ts';
import { findOrphans, removeRecords } from '../../memory/admin/prune.ts';
import { formatIdentity } from '../../memory/identity.ts';
import type { Memory } from '../../memory/settings.ts';
import { instanceName } from '../../sources/application.ts';
import { count } from '../../support/count.ts';
import { UnflapError } from '../../support/errors.ts';
import type { Outcome } from '../output.ts';
import { line } from '../text/terminal.ts';

export async function prune(
  memory: Required<Memory>,
  selector: Selector,
  { yes, context }: { yes?: boolean; context?: string },
): Promise<Outcome> {
  const store = await memory.openStore();
  const { orphans, problems } = await findOrphans(store, selector, () => applicationNames(context));
  if (yes) await removeRecords(store, orphans);
  const amount = `${count(orphans.length, 'record')} in ${store.description}`;
  const closing = yes
    ? `Removed ${amount}.`
    : `No Application has the name of ${amount}. Nothing was removed; to do that, add --yes.`;
  const lines = [...orphans.map(({ identity }) => formatIdentity(identity)), ...problems];
  return {
    output: [...lines, orphans.length > 0 ? closing : 'Every record has its Application.']
      .map((text) => line([text]))
      .join(''),
    exitCode: problems.length > 0 ? 1 : 0,
  };
}

/** Every name under which one of them can have a record. */
async function applicationNames(context: string | undefined): Promise<string[]> {
  const client = (await loadKubeconfig()).client(context);
  const applications = await listApplications(client);
  if (applications.length === 0) {
    const remedy = 'is this Argo CD\'s cluster? To remove a record all the same, use "unflap state forget"';
    throw new UnflapError('cluster', `${client.server} has no Application at all; ${remedy}`);
  }
  return applications.flatMap((application) => {
    const { name, namespace } = identify(application);
    // Until the controller has seen it, nothing tells whether it is in Argo CD's own namespace.
    const isSeen = stringAt(application, ['status', 'controllerNamespace']);
    return isSeen ? instanceName(application) : [name, `${namespace}_${name}`];
  });
}
