import { isCollection, parseAllDocuments } from 'yaml';
import { isMigrated, isNative, sourcesOf, sourcesPath } from '../argocd/application.ts';
import { type Found, findObjects, isApplicationOrSet } from '../argocd/application-files.ts';
import { isEqual, type KubeObject } from '../manifest/value.ts';
import { blame } from '../sources/application.ts';
import { UnflapError } from '../support/errors.ts';
import { applyEdits, type Edit, editField } from './field-edit.ts';
import { meaningOf } from './meaning.ts';
import { checkObstacles, type Move, type Surroundings } from './obstacles.ts';
import { type Site, sitesOf } from './site.ts';
import { parseOptions } from './span.ts';
import { toNative } from './to-native.ts';
import { toPlugin } from './to-plugin.ts';
import { cannotMove } from './yaml-text.ts';

export interface Rewritten {
  readonly text: string;
  readonly moves: Move[];
  /** If there are any, do not use `text`. */
  readonly refusals: UnflapError[];
}

/** Moves the Applications and ApplicationSets in a file to the plugin, or back. */
export function rewriteFile(text: string, file: string, isRevert: boolean, surroundings: Surroundings): Rewritten {
  const byDocument: Found[][] = [];
  for (const found of findObjects(text, file).filter(isApplicationOrSet)) {
    byDocument[found.document] ??= [];
    byDocument[found.document]?.push(found);
  }
  const documents = byDocument.length > 0 ? parseAllDocuments(text, parseOptions) : [];
  const roots = documents.map(({ contents }) => contents).filter(isCollection);
  const moves: Move[] = [];
  const refusals: UnflapError[] = [];
  function attempt<T>(found: Found, action: () => T[]): T[] {
    try {
      return action();
    } catch (error) {
      refusals.push(blame(error, found));
      return [];
    }
  }

  const edits = byDocument.flatMap((objects, document) => {
    const root = roots[document];
    const own = objects.map((found) => attempt(found, () => editsOf(text, root, found, isRevert)));
    if (!root?.range || own.flat().length === 0) return [];
    // Parse the edited document to verify it. Through a YAML alias, an edit can change another object too.
    const edited = applyEdits(text, own.flat(), text.lastIndexOf('\n', root.range[0]) + 1, root.range[2]);
    const after = attempt(objects[0] as Found, () =>
      hidingSyntaxErrors(() => findObjects(edited, file).filter(isApplicationOrSet)),
    );
    for (const [index, found] of after.length > 0 ? objects.entries() : []) {
      moves.push(...attempt(found, () => checkedMove(found.object, after[index]?.object, isRevert, surroundings)));
    }
    return own.flat();
  });
  return { text: applyEdits(text, edits), moves, refusals };
}

function checkedMove(
  before: KubeObject,
  after: KubeObject | undefined,
  isRevert: boolean,
  surroundings: Surroundings,
): Move[] {
  if (isEqual(before, after)) return [];
  const meaning = after && hidingSyntaxErrors(() => meaningOf(after));
  if (!after || !isEqual(meaning, meaningOf(before))) throw cannotMove();
  const move = isRevert ? { native: after, migrated: before, isRevert } : { native: before, migrated: after, isRevert };
  checkObstacles(move, surroundings);
  return [move];
}

/** Reports a syntax error in the edited text as a failed migration, since the user did not write that text. */
function hidingSyntaxErrors<T>(action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof UnflapError && error.code === 'syntax' ? cannotMove() : error;
  }
}

function editsOf(text: string, root: unknown, found: Found, isRevert: boolean): Edit[] {
  const sites = sitesOf(found.object).filter(({ spec }) => sourcesOf(spec).some(isRevert ? isMigrated : isNative));
  // Report errors in the user's own options first.
  if (sites.length > 0) meaningOf(found.object);
  return sites.map((site) => hidingSyntaxErrors(() => editOf(text, root, found, site, isRevert)));
}

function editOf(text: string, root: unknown, { object, path }: Found, site: Site, isRevert: boolean): Edit {
  if (site.spec.sourceHydrator) {
    throw new UnflapError(
      'migration',
      'only some versions of the source hydrator take a plugin; edit drySource by hand',
    );
  }
  return editField(text, root, [...path, ...site.path, ...sourcesPath(site.spec)], (yaml, layout) =>
    (isRevert ? toNative : toPlugin)({ object, site, sources: sourcesOf(site.spec), yaml, layout }),
  );
}
