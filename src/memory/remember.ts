import { statSync } from 'node:fs';
import type { AppContext } from '../argocd/variables.ts';
import type { Manifest } from '../manifest/value.ts';
import type { HelmRender } from '../sources/helm/prepare.ts';
import { findProgram } from '../sources/program.ts';
import { digest } from '../support/digest.ts';
import { version } from '../support/version.ts';
import { type Identity, identityOf, type Owner, ownerOf } from './identity.ts';
import { readCachedOutput, writeCachedOutput } from './output-cache.ts';
import { serveRemembered } from './policy.ts';
import type { Memory } from './settings.ts';
import type { Ledger } from './stores/ledger.ts';

/** One call for a render: who asks, for what, and where their values are. */
export interface Request {
  readonly helm: HelmRender;
  readonly identity: Identity;
  readonly owner: Owner;
  /** Stands for all that Helm is given, and for Helm itself. */
  readonly key: string;
  openLedger(): Promise<Ledger>;
}

interface Finisher {
  /** Stands for all that shapes what `finish` makes of the manifests. */
  readonly key: string;
  finish(manifests: readonly Manifest[]): Promise<string>;
}

/** The finished output of a chart, with the values that it generated before. */
export async function remember(helm: HelmRender, app: AppContext, memory: Memory, finisher: Finisher): Promise<Buffer> {
  const request = requestOf(helm, app, memory);
  const cacheKey = digest([version, JSON.stringify(request.identity), request.key, finisher.key]);
  const cached = readCachedOutput(memory.directory, cacheKey);
  if (cached && !cached.snapshot) return cached.output;
  if (cached) {
    // Only the store knows whether the values have been forgotten since.
    const render = await (await request.openLedger()).update(async (record) => serveRemembered(record, request));
    if (render?.snapshot.id === cached.snapshot) return cached.output;
  }

  const { manifests, snapshot } = await (await import('./render.ts')).renderSteadily(request);
  const output = Buffer.from(await finisher.finish(manifests));
  writeCachedOutput(memory.directory, cacheKey, { snapshot, output });
  return output;
}

export function requestOf(helm: HelmRender, app: AppContext, memory: Memory): Request {
  const { files, values, options } = helm.inputs();
  const { size, mtimeMs } = statSync(findProgram('helm'));
  const { releaseName, namespace, kubeVersion, apiVersions } = helm;
  const settings = [releaseName, namespace, kubeVersion, apiVersions.toSorted(), options, files.size, size, mtimeMs];
  const identity = identityOf(app, helm);
  return {
    helm,
    identity,
    owner: ownerOf(app),
    key: digest([JSON.stringify(settings), ...[...files].flat(), ...values]),
    openLedger: async () => new (await import('./stores/ledger.ts')).Ledger(await memory.openStore(), identity),
  };
}
