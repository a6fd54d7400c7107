import { attempt } from '../../support/attempt.ts';
import { UnflapError } from '../../support/errors.ts';
import { shownUrl } from '../../support/url.ts';
import { loadRemotes } from '../remotes.ts';
import type { Source } from '../source.ts';
import { PULLED_ARCHIVE } from './chart.ts';
import type { NamedFile } from './chart-files.ts';
import { externalReferences } from './schema-references.ts';

const SCHEMA = 'values.schema.json';
const MOST_NESTED_ARCHIVES = 16;

/** Helm loads what a values schema refers to, and takes a relative reference from the root of the file system. */
export async function checkSchemaReferences(files: readonly NamedFile[], source: Source, depth = 0): Promise<void> {
  for (const file of files) {
    if (file.name === PULLED_ARCHIVE || /(?:^|\/)charts\/[^/_.][^/]*\.tgz$/.test(file.name)) {
      if (depth === MOST_NESTED_ARCHIVES)
        throw new UnflapError('limit', 'archives are nested too deeply', { file: file.name });
      const { readArchive } = await import('./archive.ts');
      await checkSchemaReferences(await readArchive(file, [SCHEMA, '.tgz']), source, depth + 1);
    }
    if (file.name.replace(/^(?:charts\/[^/]+\/)*/, '') !== SCHEMA) continue;
    for (const reference of referencesIn(file)) await checkReference(reference, file.name, source);
  }
}

async function checkReference(reference: string, file: string, { app, options }: Source): Promise<void> {
  if (!/^https?:\/\//.test(reference)) {
    const reason = `refers to ${JSON.stringify(reference)}, which Helm would read from outside the repository`;
    throw new UnflapError('confinement', `${reason}; inline it, or set skipSchemaValidation`, { file });
  }
  const remotes = await loadRemotes(app.project);
  remotes.check(reference, `the reference in ${file} to`);
  // On the command line, Helm reads no more than its user could.
  if (remotes.hasAllowList || options.commandLine) return;
  const reason = `refers to ${shownUrl(reference)}, and a remote schema could make Helm read files in the sidecar`;
  const remedy =
    'set skipSchemaValidation, or ask the administrator to add the URL to the allow-list in UNFLAP_REMOTES_FILE';
  throw new UnflapError('confinement', `${reason}; ${remedy}`, { file });
}

function referencesIn({ content }: NamedFile): Set<string> {
  // Helm cannot read a malformed one either, and says so if the chart is enabled.
  return externalReferences(attempt(() => JSON.parse(content.toString().trimStart())) ?? null);
}
