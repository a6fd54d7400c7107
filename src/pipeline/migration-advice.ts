import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { chartOf, isApplicationSet, textOf } from '../argocd/application.ts';
import { readParameters } from '../argocd/parameters.ts';
import { formatId, identify } from '../manifest/identity.ts';
import { valueAt } from '../manifest/path.ts';
import type { Fields } from '../manifest/value.ts';
import type { Move } from '../migrate/obstacles.ts';
import { migratedSources } from '../migrate/site.ts';
import { chartParameter, givenParameters } from '../migrate/to-native.ts';
import { applicationSource } from '../sources/application.ts';
import { checkSchemaReferences } from '../sources/helm/values-schema.ts';
import { kindOf } from '../sources/kind.ts';
import { withRenderer } from '../sources/render.ts';
import { messageOf, UnflapError } from '../support/errors.ts';
import { renderWith, settingsOf } from './evaluate.ts';
import { sourceInput } from './input.ts';
import { localSource } from './local-sources.ts';

/** What the user must know or do before applying a move. Only with `canRender` does Helm run. */
export async function adviceOn(move: Move, root: string, canRender: boolean): Promise<string[]> {
  const advice = new Set<string>();
  for (const source of migratedSources(move.migrated)) {
    const dropped = move.isRevert ? losses(source) : [];
    for (const text of [...dropped, ...(await adviceOnFiles(move, source, root, canRender))]) advice.add(text);
  }
  return [...advice];
}

async function adviceOnFiles(move: Move, source: Fields, root: string, canRender: boolean): Promise<string[]> {
  const path = textOf(source, 'path');
  const isInCheckout = !chartOf(source) && !path.includes('{{');
  if (isInCheckout && !existsSync(join(root, path))) {
    const unchecked = 'it was not checked for .argocd-source.yaml or generated values';
    return [`"${path}" is not in this checkout, so ${unchecked}; name its checkout with --repo`];
  }
  if (isApplicationSet(move.migrated)) {
    const mayBeChart = !isInCheckout || chartParameter(source) || existsSync(join(root, path, 'Chart.yaml'));
    const text = move.isRevert
      ? 'to learn which of its Applications generate values, run this on the old file:\nargocd appset generate -o yaml FILE | unflap migrate --revert -'
      : 'its Applications may generate values. To keep the running ones, run "unflap adopt" on them before you commit';
    return mayBeChart ? [text] : [];
  }
  if (!canRender) return [];
  return generatedValues(move, source, root).catch((error) => {
    // The sidecar would refuse the same, so the Application would stop rendering.
    if (!move.isRevert && error instanceof UnflapError && error.code === 'confinement') {
      throw new UnflapError('migration', `${formatId(identify(move.native))}: ${error.message}`);
    }
    const question = move.isRevert ? 'generated values will rotate' : 'it needs "unflap adopt" first';
    return [`could not tell whether ${question}: ${messageOf(error)}`];
  });
}

function losses(source: Fields): string[] {
  const names = givenParameters(source).map(({ name }) => name);
  return [
    ...names.filter((name) => ['config', 'allow-empty'].includes(name)).map((name) => `the parameter "${name}"`),
    ...(valueAt(source, ['plugin', 'env']) ? ['plugin.env'] : []),
  ].map((what) => `${what} has no native form, and is dropped`);
}

async function generatedValues({ migrated, isRevert }: Move, source: Fields, root: string): Promise<string[]> {
  const entry = applicationSource(migrated, source, root);
  const app = { ...entry, revision: entry.targetRevision };
  const { options, config } = readParameters(entry.parameters);
  const local = localSource(root, app, options);
  if (
    kindOf(local) === 'directory' ||
    (kindOf(local) === 'kustomize' && !/enable[-_]helm/.test(process.env.UNFLAP_KUSTOMIZE_BUILD_OPTIONS ?? ''))
  )
    return [];
  return withRenderer(local, async (renderer) => {
    const { release } = renderer;
    if (!release) return [];
    if (!isRevert && !local.options.helm?.skipSchemaValidation) {
      // As the sidecar will, which trusts less than the command line does.
      await checkSchemaReferences(renderer.inputs?.().files ?? [], {
        ...local,
        options: { ...local.options, commandLine: undefined },
      });
    }
    const settings = await settingsOf(sourceInput(local, config), {});
    const { changingFields = [] } = await renderWith(renderer, local, { diagnoses: true }, settings);
    const objects = [...new Set(changingFields.map(({ object }) => formatId(object)))].sort().join(', ');
    if (!objects) return [];
    if (isRevert) return [`generated values will rotate, now and on every later render, in ${objects}`];
    return [
      `the chart generates values in ${objects}. Unless you have adopted them, run this before you commit:\n${adoptCommand(app.name)}`,
    ];
  });
}

/** A valid name is also safe to paste into a shell. */
function adoptCommand(instanceName: string): string {
  return `unflap adopt ${instanceName.replace('_', '/').replace(/[^\w/.-]/g, '')}`;
}
