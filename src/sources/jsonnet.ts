import { dirname } from 'node:path';
import { substitute } from '../argocd/variables.ts';
import { readDocuments } from '../manifest/documents.ts';
import { valueAt } from '../manifest/path.ts';
import { toManifests } from '../manifest/read.ts';
import type { Manifest } from '../manifest/value.ts';
import { UnflapError } from '../support/errors.ts';
import { readText } from '../support/files.ts';
import { shownPath } from '../support/paths.ts';
import { type Code, checkImports } from './jsonnet-imports.ts';
import { namedDirectory, resolveInRepository } from './repository.ts';
import type { Source } from './source.ts';
import type { Workspace } from './workspace.ts';

/** The object, or the list of objects, that one Jsonnet file yields. */
export async function evaluateJsonnet(path: string, source: Source, workspace: Workspace): Promise<Manifest[]> {
  const origin = { file: shownPath(path) };
  const { args, allCode } = prepareJsonnet(path, source);
  if (!source.options.commandLine) await checkImplementation(allCode, workspace);
  const output = await workspace.run('jsonnet', [...args, path], { cwd: source.directory });

  // The reader takes only an object as JSON.
  const result = valueAt(readDocuments(`{"result":${output}}`, origin.file)[0]?.value, ['result']) ?? [];
  return toManifests([result].flat().flatMap((value) => (value === null ? [] : [{ value, origin }])));
}

/** Jsonnet's flags, and all the code that it can evaluate. Refuses an import that leaves the repository. */
export function prepareJsonnet(path: string, source: Source): { args: string[]; allCode: Code[] } {
  const { extVars = [], tlas = [], libs = [] } = source.options.directory?.jsonnet ?? {};
  const libraries = [
    namedDirectory(source),
    ...libs.map((lib) => resolveInRepository(source, lib.replace(/^\/?/, '/'), 'Jsonnet library')),
  ];
  const file = shownPath(path);

  const args = libraries.flatMap((library) => ['--jpath', library]);
  const codes: Code[] = [{ text: readText(path, file), folder: dirname(path), name: file }];
  for (const [kind, variables] of Object.entries({ ext: extVars, tla: tlas })) {
    for (const { name, value, code } of variables) {
      const text = substitute(value, source.app);
      if (code) codes.push({ text, folder: source.directory, name: `the Jsonnet variable "${name}"` });
      args.push(`--${kind}-${code ? 'code' : 'str'}`, `${name}=${text}`);
    }
  }
  return { args, allCode: checkImports(codes, source.repository, libraries) };
}

/** Argo CD links go-jsonnet. The C++ Jsonnet reads and writes YAML differently, which must not reach a cluster. */
async function checkImplementation(codes: readonly Code[], workspace: Workspace): Promise<void> {
  const user = codes.find(({ text }) => /\b(?:parseYaml|manifestYaml(?:Doc|Stream))\b/.test(text));
  if (!user || (await workspace.run('jsonnet', ['--version'])).includes('(Go implementation)')) return;
  throw new UnflapError(
    'renderer',
    `${user.name} uses Jsonnet's YAML functions, whose results in the C++ Jsonnet differ from Argo CD's; ` +
      "put go-jsonnet's jsonnet first on the sidecar's PATH, as unflap's Dockerfile does",
  );
}
