import { dirname, isAbsolute, resolve } from 'node:path';
import { readDocuments } from '../manifest/documents.ts';
import { valueAt } from '../manifest/path.ts';
import { toManifests } from '../manifest/read.ts';
import type { Manifest } from '../manifest/value.ts';
import { readBytes, statOf } from './files.ts';
import { findImports } from './jsonnet-imports.ts';
import { confine, resolveInRepository, shownPath } from './repository.ts';
import { type Source, substitute } from './source.ts';
import type { Workspace } from './workspace.ts';

/** The object, or the list of objects, that one Jsonnet file yields. */
export async function evaluateJsonnet(path: string, source: Source, workspace: Workspace): Promise<Manifest[]> {
  const { extVars = [], tlas = [], libs = [] } = source.options.directory?.jsonnet ?? {};
  const libraries = [source.directory, ...libs.map((lib) => resolveInRepository(source, `/${lib}`, 'Jsonnet library'))];
  const checkImports = importChecker(source, libraries);
  checkImports(readBytes(path).toString(), dirname(path), shownPath(path));

  const args = libraries.flatMap((library) => ['--jpath', library]);
  for (const [kind, variables] of Object.entries({ ext: extVars, tla: tlas })) {
    for (const { name, value, code } of variables) {
      const text = substitute(value, source.app);
      if (code) checkImports(text, source.directory, `the Jsonnet variable "${name}"`);
      args.push(`--${kind}-${code ? 'code' : 'str'}`, `${name}=${text}`);
    }
  }
  const output = await workspace.run('jsonnet', [...args, '--', path], { cwd: source.directory });

  // The reader takes only an object as JSON.
  const origin = { file: shownPath(path) };
  const result = valueAt(readDocuments(`{"result":${output}}`, origin.file)[0]?.value, ['result']) ?? [];
  return toManifests([result].flat().flatMap((value) => (value === null ? [] : [{ value, origin }])));
}

/** Follows every import that the code could evaluate, and refuses one that leaves the repository. */
function importChecker(
  { repository }: Source,
  libraries: readonly string[],
): (code: string, folder: string, name: string) => void {
  const seen = new Set<string>();
  return function check(code, folder, name) {
    for (const { path, isCode } of findImports(code)) {
      const what = `${JSON.stringify(path)}, which ${name} imports,`;
      // One implementation of Jsonnet resolves ".." in the text, and the other leaves it to the system.
      for (const place of [
        (base: string) => resolve(base, path),
        (base: string) => (isAbsolute(path) ? path : `${base}/${path}`),
      ]) {
        const found = [folder, ...libraries.toReversed()].map(place).find((candidate) => statOf(candidate));
        const real = confine(repository, found ?? place(folder), what);
        if (!found || !isCode || seen.has(found) || !statOf(real)?.isFile()) continue;
        seen.add(found);
        check(readBytes(real).toString(), dirname(found), shownPath(real));
      }
    }
  };
}
