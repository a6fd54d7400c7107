import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { chartOf, isApplicationSet, textOf } from '../argocd/application.ts';
import { readParameters } from '../argocd/parameters.ts';
import { formatId, identify } from '../manifest/identity.ts';
import { valueAt } from '../manifest/path.ts';
import type { Fields } from '../manifest/value.ts';
import { changingFields } from '../memory/changing-fields.ts';
import { importCommand } from '../memory/identity.ts';
import type { Move } from '../migrate/obstacles.ts';
import { migratedSources } from '../migrate/site.ts';
import { chartParameter, givenParameters } from '../migrate/to-native.ts';
import type { ChangingField } from '../rules/evaluation.ts';
import { applicationSource } from '../sources/application.ts';
import { withHelm } from '../sources/helm/prepare.ts';
import { checkSchemaReferences } from '../sources/helm/values-schema.ts';
import { kindOf } from '../sources/kind.ts';
import { messageOf, UnflapError } from '../support/errors.ts';
import { localSource } from './local-sources.ts';

const IN_SIDECAR = 'kubectl exec -i -n argocd deploy/argocd-repo-server -c unflap --';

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
    const command = `argocd appset generate -o yaml FILE | unflap migrate ${move.isRevert ? '--revert ' : ''}-`;
    return mayBeChart
      ? [`to learn which of its Applications generate values, run this on the old file:\n${command}`]
      : [];
  }
  if (!canRender) return [];
  return generatedValues(move, source, root).catch((error) => {
    // The sidecar would refuse the same, so the Application would stop rendering.
    if (!move.isRevert && error instanceof UnflapError && error.code === 'confinement') {
      throw new UnflapError('migration', `${formatId(identify(move.native))}: ${error.message}`);
    }
    const question = move.isRevert ? 'generated values will rotate' : 'it needs "unflap state import" first';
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
  const local = localSource(root, app, readParameters(entry.parameters).options);
  if (kindOf(local) !== 'helm') return [];
  return withHelm(local, async (helm) => {
    if (!isRevert && !local.options.helm?.skipSchemaValidation) {
      // As the sidecar will, which trusts less than the command line does.
      const files = [...helm.inputs().files].map(([name, content]) => ({ name, content }));
      await checkSchemaReferences(files, { ...local, options: { ...local.options, commandLine: undefined } });
    }
    const fields = await changingFields(helm);
    if (isRevert) return naming('generated values will rotate, now and on every later render, in', fields);
    const commands = exportCommands(fields, helm.namespace).map(
      (command) => `\n${command} |\n  ${IN_SIDECAR} ${importCommand(app, helm)}`,
    );
    const lost = fields.filter(({ survives }) => !survives);
    return [
      ...(commands.length > 0
        ? [`needs "unflap state import" first, or its generated values rotate once:${commands.join('')}`]
        : []),
      ...naming('the chart does not look up all that it generates, so values change once more in', lost),
    ];
  });
}

function naming(sentence: string, fields: readonly ChangingField[]): string[] {
  const objects = new Set(fields.map(({ object }) => formatId(object)));
  return objects.size > 0 ? [`${sentence} ${[...objects].join(', ')}`] : [];
}

/** The commands that print the live objects which a chart looks up, one for each namespace. */
function exportCommands(fields: readonly ChangingField[], releaseNamespace: string): string[] {
  const byNamespace = new Map<string, Set<string>>();
  for (const { survives, object } of fields) {
    const { kind, namespace = releaseNamespace, name } = object;
    // A valid name is also safe to paste into a shell.
    if (!survives || !['Secret', 'ConfigMap'].includes(kind) || !/^[a-z\d.-]+$/.test(namespace + name)) continue;
    byNamespace.set(namespace, (byNamespace.get(namespace) ?? new Set<string>()).add(`${kind.toLowerCase()}/${name}`));
  }
  return [...byNamespace].map(([namespace, names]) => `kubectl get -n ${namespace} ${[...names].join(' ')} -o yaml`);
}
