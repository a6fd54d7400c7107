import type { ApplicationMatch } from '../argocd/live-application.ts';
import { normalizeRepoUrl } from '../argocd/repo-url.ts';
import type { KubeObject, Manifest } from '../manifest/value.ts';
import type { GeneratedSettings } from '../rules/evaluation.ts';
import type { Release, Renderer } from '../sources/renderer.ts';
import type { Source } from '../sources/source.ts';
import { digest } from '../support/digest.ts';
import { addCached, readCached } from '../support/disk-cache.ts';
import { accountOf, dueTime } from './account.ts';
import { findRecords } from './admin/find.ts';
import { withImport } from './admin/import.ts';
import { followRename } from './admin/move.ts';
import { checkNotDeployed, newLandings, noStoreError, otherOwner, ownedError } from './guards.ts';
import { identityOf } from './identity.ts';
import { inputsKey } from './inputs-key.ts';
import { accessTo, checkNotMoved, foreignError } from './ownership.ts';
import { withSyncedPreviews } from './plan/update.ts';
import { type Receipt, syncedRevisionsIn } from './receipt.ts';
import { type Replay, replay } from './replay.ts';
import type { Memory } from './settings.ts';
import { type Entry, Ledger } from './stores/ledger.ts';
import { emptyRecord, type Owner, randomId, type StateRecord } from './stores/record.ts';

export interface RememberOptions {
  /** Without it, the values are new and are kept nowhere. */
  readonly memory?: Memory;
  readonly match?: ApplicationMatch;
  readonly settings?: GeneratedSettings;
  /** Live objects to take the values from, in a dry run. */
  readonly live?: readonly Manifest[];
  /** Reads the store, and writes nothing to it. */
  readonly isDryRun?: boolean;
  readonly findsOrder?: boolean;
}

export interface Remembered extends Replay {
  /** Absent where the store had no part in the output. */
  readonly receipt?: Receipt;
}

/** Argo CD caches what it validates, and might sync it later. No cluster serves this kind, so such a sync applies nothing. */
const UNSYNCABLE: KubeObject = {
  apiVersion: 'unflap/v1',
  kind: 'HardRefreshNeeded',
  metadata: { name: 'hard-refresh-this-application' },
};

/** A render with the values that the Application has had before. New ones are stored before it is returned. */
export async function remember(
  renderer: Renderer,
  release: Release,
  source: Source,
  options: RememberOptions,
): Promise<Remembered> {
  const { memory, match, settings = {}, live, isDryRun } = options;
  const { app } = source;
  const identity = identityOf(app, release);
  const owner = ownerOf(source, match);
  const isValidation = match !== undefined && match.kind !== 'matched';
  const isPreview = match?.kind === 'namesake' || (match?.kind === 'matched' && match.isPreview);
  const guessKey = digest(['plan', JSON.stringify(identity), app.repoURL, app.path]);
  const inputs = renderer.inputs?.();
  const request = {
    preview: isPreview ? app.revision : undefined,
    origin: digest([owner.repo, app.path]).slice(0, 8),
    inputs: inputs && memory ? inputsKey(inputs) : randomId(),
  };

  for (let attempt = 1; ; attempt++) {
    let ledger: Ledger | undefined;
    let entry: Entry | undefined;
    let before = emptyRecord({ identity, owner });
    let [isOthersRecord, isBorrowed] = [false, false];

    async function loadRecord(): Promise<StateRecord> {
      const store = await memory?.openStore?.();
      ledger = store && new Ledger(store, identity);
      entry = await ledger?.read(inputs);
      let { record } = entry ?? {};
      if (ledger && settings.renamedFrom && (!record || record.owner.isProvisional)) {
        isBorrowed = isValidation || isPreview || isDryRun === true;
        const renamed = await followRename(ledger, settings.renamedFrom, owner, !isBorrowed);
        if (renamed && !isBorrowed) entry = await ledger.read();
        [record, isBorrowed] = [renamed ?? record, isBorrowed && renamed !== undefined];
      }
      const access = record ? accessTo(record, owner, match) : 'stale';
      isOthersRecord = isValidation && (access === 'foreign' || record?.movedTo !== undefined);
      if (record && access !== 'stale' && !isOthersRecord) {
        checkNotMoved(record);
        if (access === 'foreign') throw foreignError(record, owner);
        before = withSyncedPreviews(record, syncedRevisionsIn(match));
        if (match?.kind === 'matched' && !isPreview) before = { ...before, owner };
        // What the Application itself renders outside a Secret may show there. What a branch renders may not.
        if (match && before.imported?.isNew)
          before = { ...before, imported: { ...before.imported, isTrusted: !isPreview && !isValidation } };
      }
      return live ? withImport(before, live, { isTrusted: true }) : before;
    }

    const guess = memory && readCached(memory.cache, guessKey)?.toString();
    const homes = [identity.namespace, release.namespace];
    const result = await replay(renderer, {
      loadRecord,
      guess,
      request,
      homes,
      policy: settings.policy,
      isTrial: !memory,
      findsOrder: options.findsOrder,
    });
    const { settled, outline, round } = result;
    if (!memory) return result;
    if (outline !== undefined && outline !== guess && !isDryRun) addCached(memory.cache, guessKey, outline);
    const previews = (settled?.record.values ?? []).flatMap(({ versions }) =>
      versions.flatMap(({ preview }) => preview?.revisions ?? []),
    );
    const receiptFor = (record: string): Receipt => ({ identity, record, until: dueTime(result), previews });
    const unchanged = receiptFor(entry?.stored ? digest([entry.stored.bytes]) : '');
    if (!settled) return { ...result, receipt: round.hasOrder ? unchanged : undefined };

    const { generated } = accountOf(result);
    if (!ledger || !entry) {
      if (generated.length > 0) throw noStoreError(identity, generated);
      return result;
    }
    const unsyncable = {
      ...result,
      manifests: [...result.manifests, { object: UNSYNCABLE, origin: { file: 'unflap' } }],
      receipt: { ...unchanged, until: 0 },
    };
    if (isOthersRecord) return unsyncable;

    const landings = match && !settings.allowNew ? newLandings(settled, before) : [];
    if (landings.length > 0) {
      const other = otherOwner(landings, (await findRecords(ledger.store, {})).records, { identity, owner });
      if (other && isValidation) return unsyncable;
      if (other) throw ownedError(other, { identity, owner });
      if (match?.kind === 'matched') checkNotDeployed(landings, match.application, identity);
    }

    const { record } = settled;
    const isEmpty = !entry.record && record.values.length + record.renewals.length + record.pins.length === 0;
    // A preview must not choose which of the old format's renders is the live one.
    if (isDryRun || isBorrowed || isEmpty || (isPreview && entry.isFormat1)) return { ...result, receipt: unchanged };
    const written = await ledger.write(record, entry);
    if (written) return { ...result, receipt: receiptFor(written) };
    ledger.checkAttempts(attempt);
  }
}

function ownerOf({ app, kubeVersion = '', apiVersions }: Source, match: ApplicationMatch | undefined): Owner {
  const owner = { project: app.project, repo: normalizeRepoUrl(app.repoURL) };
  const capabilities = digest([kubeVersion, ...apiVersions.toSorted()]);
  if (match?.kind !== 'matched') return match ? { ...owner, capabilities, isProvisional: true } : owner;
  return { ...owner, capabilities, uid: match.application.uid, cluster: match.application.cluster };
}
