import { dirname, resolve } from 'node:path';
import { applicationFilesAt, findObjects, isApplicationOrSet } from '../argocd/application-files.ts';
import { formatId, identify } from '../manifest/identity.ts';
import { type EditedFile, openFile } from '../migrate/files.ts';
import { FolderChecker } from '../migrate/folder-checker.ts';
import { narrowFile, widenFile } from '../migrate/generate-paths.ts';
import { rewriteFile } from '../migrate/rewrite.ts';
import { UnflapError } from '../support/errors.ts';
import { statOf } from '../support/files.ts';
import { groupBy } from '../support/group-by.ts';
import { findCheckout, realPath } from '../support/paths.ts';
import { adviceOn } from './migration-advice.ts';

export interface MigrateOptions {
  /** Goes back from the plugin to native sources. */
  readonly revert?: boolean;
  /** The checkout of the sources. By default the one that holds each file. */
  readonly repo?: string;
  /** Pulls and renders charts, to look for generated values. */
  readonly render: boolean;
}

export interface Migration {
  /** Every file that was read, with its new text. Nothing is written yet. */
  readonly files: readonly (EditedFile & { readonly isChanged: boolean })[];
  /** If there are any, do not use `files`. */
  readonly refusals: readonly UnflapError[];
  /** What the user must know or do before applying the files. */
  readonly advice: readonly string[];
}

/** Moves the Applications and ApplicationSets in these files and folders to the plugin, or back. */
export async function migrate(
  paths: readonly string[],
  { revert = false, repo, render }: MigrateOptions,
): Promise<Migration> {
  if (repo && !statOf(repo)?.isDirectory()) throw new UnflapError('usage', `--repo: there is no folder "${repo}"`);
  const opened = applicationFilesAt(paths).map(openFile);
  const found = opened.flatMap(({ text, file }) => findObjects(text, file));
  if (!found.some(isApplicationOrSet)) {
    throw new UnflapError('usage', `no Application or ApplicationSet in ${paths.join(', ')}`);
  }

  const objects = found.map(({ object }) => object);
  const files = opened.map((edited) => {
    const root = realPath(
      resolve(repo ?? findCheckout(resolve(dirname(edited.file))) ?? findCheckout(resolve()) ?? '.'),
    );
    const text = revert ? widenFile(edited.text, edited.file) : edited.text;
    const rewritten = rewriteFile(text, edited.file, revert, { root, objects });
    return { ...edited, ...rewritten, root };
  });
  const refusals = files.flatMap((each) => each.refusals);
  const advice: string[] = [];
  for (const { file, root, moves } of refusals.length > 0 ? [] : files) {
    for (const move of moves) {
      const subject = `${file}: ${formatId(identify(move.native))}`;
      for (const text of await adviceOn(move, root, render)) advice.push(`${subject}: ${text}`);
    }
  }
  if (!revert && refusals.length === 0) await narrow(files);
  return {
    files: files.map((each, index) => ({ ...each, isChanged: each.text !== opened[index]?.text })),
    refusals,
    advice,
  };
}

async function narrow(files: readonly { text: string; file: string; root: string }[]): Promise<void> {
  for (const [root, group] of groupBy(files, (each) => each.root)) {
    const checker = new FolderChecker(root);
    try {
      for (const each of group) each.text = await narrowFile(each.text, each.file, checker);
    } finally {
      checker.close();
    }
  }
}
