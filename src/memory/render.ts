import { setImmediate } from 'node:timers/promises';
import type { Manifest } from '../manifest/value.ts';
import { UnflapError } from '../support/errors.ts';
import { formatIdentity, type Identity, stateCommand } from './identity.ts';
import { checkCertificates, serveRemembered, withServed } from './policy.ts';
import type { Request } from './remember.ts';
import { type Sample, takeSample } from './sampling/sample.ts';
import { surveyChart } from './sampling/survey.ts';
import { readSnapshot, writeSnapshot } from './snapshot.ts';
import type { Update } from './stores/ledger.ts';
import type { Entry, Render, StateRecord } from './stores/record.ts';

interface Rendered {
  readonly manifests: readonly Manifest[];
  /** The id of the snapshot, unless there was nothing to remember. */
  readonly snapshot?: string;
}

interface Draft {
  readonly manifests: readonly Manifest[];
  readonly render: Render;
  readonly added: readonly Entry[];
}

/** The remembered render for this request, or a new one that is remembered before it is returned. */
export async function renderSteadily(request: Request): Promise<Rendered> {
  const { helm, identity, owner } = request;
  const survey = await surveyChart(helm.inputs());
  if (!survey.mayVary) return { manifests: helm.read(await helm.template()) };
  const ledger = await request.openLedger();
  let sampling: Promise<Sample> | undefined;
  // After a lost race, the draft is still good if the winner changed nothing that it rests on.
  const drafts = new Map<string, Draft>();

  async function draftFrom(
    plain: Sample,
    inputs: string,
    values: readonly Entry[],
    last: Render | undefined,
  ): Promise<Draft> {
    const { compose } = await import('./compose.ts');
    const lastText = last ? await ledger.loadSnapshot(last.snapshot) : '';
    const past = {
      values,
      snapshot: readSnapshot(lastText),
      hasSameInputs: last?.inputs === inputs,
      wasMoved: last?.request === '',
    };
    const [{ snapshot: composed, added, lost, ...summary }, crds] = await Promise.all([
      compose(helm, survey, plain, past),
      setImmediate().then(plain.readCrds),
    ]);
    const manifests = [...crds.map((crd) => ({ ...crd, generated: [] })), ...composed];
    if (lost.length > 0) throw cannotKeep(lost, identity);
    checkCertificates(summary.certificates, identity, Date.now());
    const text = writeSnapshot(manifests);
    const snapshot = last && past.hasSameInputs && text === lastText ? last.snapshot : await ledger.saveSnapshot(text);
    return { manifests, added, render: { ...summary, inputs, request: request.key, snapshot, servedAt: 0 } };
  }

  return ledger.update(async (stored): Promise<Update<Rendered>> => {
    const served = serveRemembered(stored, request);
    if (served.result) {
      const { snapshot } = served.result;
      return {
        ...served,
        result: { manifests: readSnapshot(await ledger.loadSnapshot(snapshot)), snapshot: snapshot.id },
      };
    }
    const record: StateRecord = stored ?? { identity, owner, values: [], renders: [] };
    sampling ??= takeSample(helm, survey);
    // The inputs are hashed while Helm runs.
    const [sample, inputs] = await Promise.all([sampling, setImmediate().then(survey.ownInputs)]);
    const sameInputs = record.renders.find((render) => render.inputs === inputs);
    if (sample.isConstant && !sameInputs) return { result: { manifests: [...sample.readCrds(), ...sample.manifests] } };

    const basis = JSON.stringify([stored?.values, sameInputs?.snapshot]);
    const draft =
      drafts.get(basis) ?? (await draftFrom(sample, inputs, record.values, sameInputs ?? record.renders[0]));
    drafts.set(basis, draft);
    return {
      record: withServed({ ...record, values: [...record.values, ...draft.added] }, draft.render, Date.now()),
      result: { manifests: draft.manifests, snapshot: draft.render.snapshot.id },
    };
  });
}

function cannotKeep(fields: readonly string[], identity: Identity): UnflapError {
  return new UnflapError(
    'state',
    `the render of ${formatIdentity(identity)} has changed around these generated values, and they cannot be kept:\n` +
      [...new Set(fields)].map((field) => `  ${field}\n`).join('') +
      `Set them in the chart's values. To have all generated values made anew instead, run: ${stateCommand('forget', identity)}`,
  );
}
