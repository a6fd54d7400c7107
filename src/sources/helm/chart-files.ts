import { basename, join } from 'node:path';
import { UnflapError } from '../../support/errors.ts';
import { listFolder, readBytes, statOf } from '../../support/files.ts';
import { compileGlob } from '../../support/glob.ts';
import { shownPath } from '../../support/paths.ts';
import { checkInputSize } from '../../support/text.ts';
import { confine, type Repository } from '../repository.ts';

export interface NamedFile {
  readonly name: string;
  readonly content: Buffer;
}

/** Links between folders can multiply a few files without end. */
const MOST_ENTRIES = 200_000;
const PLAIN_RULE = /^[ \t]*([\w.*?/~@+-]+)[ \t\r]*$/;

/**
 * The files that Helm loads from a chart's folder, named by their paths in it. Helm follows links, so each
 * must stay in the repository, even one that `.helmignore` hides.
 */
export function readChartFolder(repository: Repository, chart: string): NamedFile[] {
  const isHidden = readHelmignore(repository, chart);
  const file = shownPath(chart);
  const files: NamedFile[] = [];
  let [entries, size] = [0, 0];

  function visit(folder: string, prefix: string, isLoaded: boolean): void {
    for (const entry of listFolder(folder)) {
      const [path, name] = [`${folder}/${entry.name}`, prefix + entry.name];
      if (++entries > MOST_ENTRIES) {
        throw new UnflapError('limit', `holds more than ${MOST_ENTRIES} files`, { file });
      }
      if (entry.isSymbolicLink()) confine(repository, path, `the target of the link "${shownPath(path)}"`);
      const target = entry.isSymbolicLink() ? statOf(path) : entry;
      if (!target) continue;
      const loads = isLoaded && entry.name !== '.git' && !isHidden(name, target.isDirectory());
      if (target.isDirectory()) visit(path, `${name}/`, loads);
      else if (loads && target.isFile()) {
        const content = readBytes(path);
        size += content.length;
        checkInputSize(size, file);
        files.push({ name, content });
      }
    }
  }
  visit(chart, '', true);
  return files;
}

/** The rules of a `.helmignore` that `readChartFolder` leaves to Helm. */
export function unappliedRules(helmignore: Buffer): string {
  const lines = helmignore.toString().trimStart().split('\n');
  return lines.filter((line) => !PLAIN_RULE.test(line)).join('\n');
}

/**
 * Applies only simple rules, which Helm is sure to read the same way. Including a file that Helm ignores costs an
 * extra render at worst, but leaving out one that it reads would hide a change.
 */
function readHelmignore(repository: Repository, chart: string): (name: string, isFolder: boolean) => boolean {
  const path = confine(repository, join(chart, '.helmignore'), 'the target of the link ".helmignore"');
  const text = statOf(path)
    ? readBytes(path)
        .toString()
        .replace(/^\uFEFF/, '')
    : '';
  const rules = text
    .split('\n')
    .flatMap((line) => PLAIN_RULE.exec(line)?.[1] ?? [])
    .map((line) => {
      const pattern = line.replace(/\/$/, '');
      const matches = compileGlob(pattern.replace(/^\//, ''));
      return { matches, foldersOnly: pattern !== line, wholePath: pattern.includes('/') };
    });
  return (name, isFolder) =>
    rules.some((rule) => (isFolder || !rule.foldersOnly) && rule.matches(rule.wholePath ? name : basename(name)));
}
