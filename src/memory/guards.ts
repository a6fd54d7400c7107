import type { LiveApplication } from '../argocd/live-application.ts';
import { identify } from '../manifest/identity.ts';
import { UnflapError } from '../support/errors.ts';
import { formatIdentity, type Identity, recordKey, stateCommand } from './identity.ts';
import type { Landing } from './landings/landings.ts';
import type { Settled } from './replay.ts';
import { objectDigest, type StateRecord } from './stores/record.ts';

// These checks fail a render that would replace a running workload's password with a new one.

const ALLOW_NEW =
  'If new values are fine, say so in the Application\'s configuration: "generated: { allowNew: true }".';

/** Where the values that are new land, in objects of which nothing is remembered. */
export function newLandings({ decision, live }: Settled, before: StateRecord): Landing[] {
  if (before.isForgotten) return [];
  return decision.assignments
    .filter(({ origin, value }) => origin === 'made' && !value?.versions.some(({ preview }) => !preview))
    .flatMap(({ placed }) => placed.landings)
    .filter(
      ({ object, manifest }) =>
        !before.objects.includes(objectDigest(object)) && !live?.importedFormsOf(manifest).length,
    );
}

export function checkNotDeployed(
  landings: readonly Landing[],
  { deployed, name }: LiveApplication,
  identity: Identity,
): void {
  const running = landings.filter(({ manifest }) => {
    const { namespace = identity.namespace, ...id } = identify(manifest.object);
    return deployed.some(
      (other) =>
        other.group === id.group &&
        other.kind === id.kind &&
        other.name === id.name &&
        [namespace, ''].includes(other.namespace),
    );
  });
  if (running.length === 0) return;
  throw new UnflapError(
    'state',
    `${formatIdentity(identity)} has already deployed ${objectsOf(running)}, and unflap remembers no value for it. ` +
      'A sync would replace the running values with new ones.\n' +
      `To keep them, run this on your own machine: unflap adopt ${identity.app === name ? name : identity.app.replace('_', '/')}\n${ALLOW_NEW}`,
  );
}

/** The record of another Application that has generated values in one of these objects. */
export function otherOwner(
  landings: readonly Landing[],
  records: readonly StateRecord[],
  { identity, owner }: Pick<StateRecord, 'identity' | 'owner'>,
): { record: StateRecord; objects: string } | undefined {
  for (const record of records) {
    // Until the Application exists, only what the cluster serves tells one cluster from another.
    const isSameCluster = owner.cluster
      ? record.owner.cluster === owner.cluster
      : record.owner.capabilities === owner.capabilities;
    if (!isSameCluster || record.owner.isProvisional || recordKey(record.identity).name === recordKey(identity).name)
      continue;
    const places = record.values.flatMap((value) => value.places).filter(({ isCurrent }) => isCurrent);
    const owned = new Set(places.map(({ object }) => inNamespace(object, record.identity.namespace)));
    const shared = landings.filter(({ object }) => owned.has(inNamespace(object, identity.namespace)));
    if (shared.length > 0) return { record, objects: objectsOf(shared) };
  }
  return undefined;
}

export function ownedError(
  { record, objects }: { record: StateRecord; objects: string },
  { identity, owner }: Pick<StateRecord, 'identity' | 'owner'>,
): UnflapError {
  const { app, namespace, chart, release } = identity;
  const move = stateCommand(
    'move',
    record.identity,
    ...[
      '--to-app',
      app,
      '--to-namespace',
      namespace,
      '--to-chart',
      chart,
      '--to-release',
      release,
      '--to-project',
      owner.project,
      '--to-repo',
      owner.repo,
    ],
  );
  const inGit =
    record.owner.project === owner.project
      ? `say "generated: { renamedFrom: ${record.identity.app} }" in its configuration, or `
      : '';
  return new UnflapError(
    'state',
    `${objects} in this cluster holds generated values of ${formatIdentity(record.identity)}. ` +
      `A sync of ${formatIdentity(identity)} would replace them with new ones.\n` +
      `If the Application was renamed, ${inGit}run: ${move}\n${ALLOW_NEW}`,
  );
}

export function noStoreError(identity: Identity, fields: readonly string[]): UnflapError {
  return new UnflapError(
    'state',
    `${formatIdentity(identity)} generates ${fields.join(', ')}, and the sidecar has no store to keep that in. ` +
      'Set UNFLAP_STATE_NAMESPACE, as the manifests in deploy/ do, or set UNFLAP_STATE_DIR to a persistent volume',
  );
}

function inNamespace(object: string, home: string): string {
  return object.includes('/') ? object : object.replace(' ', ` ${home}/`);
}

function objectsOf(landings: readonly Landing[]): string {
  return [...new Set(landings.map(({ object }) => object))].join(', ');
}
