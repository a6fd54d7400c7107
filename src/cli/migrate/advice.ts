import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Move, migratedSources } from '../../application/migrate/obstacles.ts';
import { chartParameter, givenParameters } from '../../application/migrate/to-native.ts';
import { applicationSource } from '../../application/read.ts';
import { chartOf, isApplicationSet, isRendered, textOf } from '../../application/source.ts';
import { messageOf } from '../../errors.ts';
import { formatId, type ObjectId } from '../../manifest/identity.ts';
import { valueAt } from '../../manifest/path.ts';
import type { Fields } from '../../manifest/value.ts';
import { changingFields } from '../../memory/changing-fields.ts';
import { importCommand } from '../../memory/identity.ts';
import { readParameters } from '../../plugin/parameters.ts';
import { withHelm } from '../../sources/helm/prepare.ts';
import { kindOf } from '../../sources/kind.ts';
import { localSource } from '../local-sources.ts';

/** What the user must know or do before applying a move, as sentences. Only `canRender` runs Helm. */
export async function adviceOn(move: Move, root: string, canRender: boolean): Promise<string[]> {
  const sources = migratedSources(move.migrated);
  const advice = sources.flatMap((source) => [...unseenPath(source, root), ...(move.isRevert ? losses(source) : [])]);
  if (isApplicationSet(move.migrated)) {
    const mayBeChart = (source: Fields): boolean =>
      Boolean(source.chart || chartParameter(source)) ||
      textOf(source, 'path').includes('{{') ||
      existsSync(join(root, textOf(source, 'path'), 'Chart.yaml'));
    const command = `argocd appset generate -o yaml FILE | unflap migrate ${move.isRevert ? '--revert ' : ''}-`;
    if (sources.some(mayBeChart)) {
      advice.push(`to learn which of its Applications have generated values, run this on the old file:\n${command}`);
    }
  } else if (canRender) {
    for (const source of sources) {
      if (isRendered(source, move.migrated.spec) && unseenPath(source, root).length === 0) {
        advice.push(...(await generatedValues(move, source, root)));
      }
    }
  }
  return advice;
}

function unseenPath(source: Fields, root: string): string[] {
  const path = textOf(source, 'path');
  if (chartOf(source) || path.includes('{{') || existsSync(join(root, path))) return [];
  return [
    `"${path}" is not in this checkout, so it was not checked for .argocd-source.yaml or generated values; name its checkout with --repo`,
  ];
}

function losses(source: Fields): string[] {
  const names = givenParameters(source).map(({ name }) => name);
  return [
    ...names.filter((name) => ['config', 'allow-empty'].includes(name)).map((name) => `the parameter "${name}"`),
    ...(valueAt(source, ['plugin', 'env']) ? ['plugin.env'] : []),
  ].map((what) => `${what} has no native form, and is dropped`);
}

/** A valid name is also safe to paste into a shell. */
function isImportable({ kind, namespace = '', name }: ObjectId): boolean {
  return ['Secret', 'ConfigMap'].includes(kind) && /^[a-z\d.-]+$/.test(namespace + name);
}

async function generatedValues({ migrated, isRevert }: Move, source: Fields, root: string): Promise<string[]> {
  try {
    const entry = applicationSource(migrated, source, root);
    const local = localSource(
      root,
      { ...entry, revision: entry.targetRevision },
      readParameters(entry.parameters).options,
    );
    if (kindOf(local) !== 'helm') return [];
    return await withHelm(local, async (helm) => {
      const fields = await changingFields(helm);
      const list = (chosen: typeof fields): string =>
        [...new Set(chosen.map(({ object }) => formatId(object)))].join(', ');
      if (fields.length === 0) return [];
      if (isRevert) return [`generated values will rotate, now and on every later render, in ${list(fields)}`];

      const kept = fields.filter(({ survives, object }) => survives && isImportable(object));
      const lost = fields.filter(({ survives }) => !survives);
      const commands = [...new Set(kept.map(({ object }) => object.namespace ?? helm.namespace))].map((namespace) => {
        const here = kept.filter(({ object }) => (object.namespace ?? helm.namespace) === namespace);
        const names = new Set(here.map(({ object }) => `${object.kind.toLowerCase()}/${object.name}`));
        const sidecar = 'kubectl exec -i -n argocd deploy/argocd-repo-server -c unflap --';
        return `kubectl get -n ${namespace} ${[...names].join(' ')} -o yaml |\n  ${sidecar} ${importCommand(entry, helm)}`;
      });
      return [
        ...(kept.length > 0
          ? [`needs "unflap state import" first, or its generated values rotate once:\n${commands.join('\n')}`]
          : []),
        ...(lost.length > 0
          ? [`the chart does not look up all that it generates, so values change once more in ${list(lost)}`]
          : []),
      ];
    });
  } catch (error) {
    const question = isRevert ? 'generated values will rotate' : 'it needs "unflap state import" first';
    return [`could not tell whether ${question}: ${messageOf(error)}`];
  }
}
