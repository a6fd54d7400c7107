import { normalizeRepoUrl } from '../argocd/repo-url.ts';
import type { Manifest } from '../manifest/value.ts';
import { accountOf } from '../memory/account.ts';
import { importObjects } from '../memory/admin/import.ts';
import { type Identity, identityOf } from '../memory/identity.ts';
import type { Memory } from '../memory/settings.ts';
import { Ledger } from '../memory/stores/ledger.ts';
import { withRenderer } from '../sources/render.ts';
import { renderWith, settingsOf } from './evaluate.ts';
import { type Input, isSource, type Rendered } from './input.ts';
import type { PipelineOptions } from './options.ts';

/** The result of importing one source's generated values. It names fields, never their values. */
export interface ValueImport {
  readonly identity: Identity;
  /** The fields that keep their live text. */
  readonly taken: readonly string[];
  /** The generated fields, and the data of Secrets and ConfigMaps, that the next sync changes all the same. */
  readonly changing: readonly string[];
  /** What the plugin will render. */
  readonly rendered: Rendered;
}

/**
 * Renders a source with the values of live objects, to tell what it takes from them. Then it stores those objects, and
 * the sidecar's first render reads them: only that render is sure to have the sidecar's Helm and the cluster's APIs.
 * Undefined for a source that generates nothing.
 */
export async function importValues(
  input: Input,
  live: readonly Manifest[],
  options: PipelineOptions & { readonly memory: Required<Memory> },
): Promise<ValueImport | undefined> {
  const source = input.parts.find(isSource);
  if (!source) return undefined;
  const settings = await settingsOf(input, options);
  return withRenderer(source, async (renderer) => {
    if (!renderer.release) return undefined;
    const trial = { ...options, liveValues: live, isDryRun: true };
    const { remembered, ...rendered } = await renderWith(renderer, source, trial, settings);
    if (!remembered?.settled) return undefined;
    const { adoption, live: matched } = remembered.settled;
    const identity = identityOf(source.app, renderer.release);
    const used = remembered.round.standIns.manifests.flatMap((manifest) => matched?.importedFormsOf(manifest) ?? []);
    if (!options.isDryRun && used.length > 0) {
      const owner = { project: source.app.project, repo: normalizeRepoUrl(source.app.repoURL) };
      await importObjects(new Ledger(await options.memory.openStore(), identity), used, owner);
    }
    return {
      identity,
      taken: adoption?.taken ?? [],
      changing: adoption?.changing ?? accountOf(remembered).generated,
      rendered,
    };
  });
}
