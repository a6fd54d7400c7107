import { applicationIn, isTrackedRequest } from '../argocd/live-application.ts';
import { writeObjects } from '../manifest/write.ts';
import type { Account } from '../memory/account.ts';
import { inputsKey } from '../memory/inputs-key.ts';
import { readCachedOutput, writeCachedOutput } from '../memory/output-cache.ts';
import { holds, type Receipt } from '../memory/receipt.ts';
import { objectsOf } from '../rules/evaluation.ts';
import { withRenderer } from '../sources/render.ts';
import type { Source } from '../sources/source.ts';
import { digest } from '../support/digest.ts';
import { groupBy } from '../support/group-by.ts';
import { version } from '../support/version.ts';
import { evaluate, renderWith, settingsOf } from './evaluate.ts';
import { sourceInput } from './input.ts';
import type { PipelineOptions } from './options.ts';

export interface DesiredState {
  /** One JSON object on each line. */
  readonly output: Buffer;
  /** Absent if the output does not depend on the store. */
  readonly receipt?: Receipt;
  readonly report: RenderReport;
}

/** For logs and metrics. It names fields, never their values. */
export interface RenderReport extends Account {
  readonly isCached: boolean;
  /** How many changes each rule made. */
  readonly changes: Readonly<Record<string, number>>;
}

const NO_ACCOUNT: Account = { generated: [], renewed: [], certificates: [] };

/** The output for Argo CD. For an unchanged chart, it comes from the disk cache. */
export async function desiredState(
  source: Source,
  config: string | undefined,
  options: PipelineOptions,
): Promise<DesiredState> {
  const input = sourceInput(source, config);
  const settings = await settingsOf(input, options);
  return withRenderer(source, async (renderer) => {
    const { memory } = options;
    const inputs = renderer.inputs?.();
    const key =
      memory && inputs && digest([version, inputsKey(inputs), settings.fingerprint, requestKey(source, options)]);
    const cached = memory && key ? readCachedOutput<Omit<DesiredState, 'output'>>(memory.cache, key) : undefined;
    if (memory && cached && (!cached.receipt || (await holds(cached.receipt, memory, options.match)))) {
      return { ...cached, report: { ...cached.report, generated: [], renewed: [], isCached: true } };
    }

    const { remembered, ...rendered } = await renderWith(renderer, source, options, settings);
    const evaluation = await evaluate({ ...input, rendered }, options, settings);
    const byRule = groupBy(
      evaluation.normalized.manifests.flatMap(({ changes }) => changes),
      ({ rule }) => rule,
    );
    const state: DesiredState = {
      output: Buffer.from(writeObjects(objectsOf([evaluation]), 'json')),
      receipt: remembered?.receipt,
      report: {
        ...(remembered ? (await import('../memory/account.ts')).accountOf(remembered) : NO_ACCOUNT),
        isCached: false,
        changes: Object.fromEntries([...byRule].map(([rule, { length }]) => [rule, length])),
      },
    };
    if (memory && key) writeCachedOutput(memory.cache, key, state);
    return state;
  });
}

/** Stored values depend on the Application that asks, and for a preview also on its revision. */
function requestKey({ app, options: { allowEmpty } }: Source, { match }: PipelineOptions): string {
  const application = applicationIn(match);
  const requester = [
    app.name,
    app.namespace,
    app.project,
    app.repoURL,
    match?.kind,
    application?.uid,
    application?.cluster,
  ];
  return JSON.stringify([...requester, isTrackedRequest(match) || app.revision, allowEmpty]);
}
