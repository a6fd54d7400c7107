import { UnflapError } from '../../errors.ts';
import { loadRemotes } from '../remotes.ts';
import { PULLED_ARCHIVE } from './chart.ts';
import type { NamedFile } from './chart-files.ts';

const SCHEMA = 'values.schema.json';
const REFERENCE_KEYS = new Set(['$ref', '$dynamicRef', '$recursiveRef', '$schema']);
const NEEDS_NO_LOADING = /^(?:$|#|urn:|https?:\/\/json-schema\.org\/)/;
const MOST_NESTED_ARCHIVES = 16;

/** Helm loads what a values schema refers to, and takes a relative reference from the root of the file system. */
export async function checkSchemaReferences(files: readonly NamedFile[], project: string, depth = 0): Promise<void> {
  for (const file of files) {
    if (file.name === PULLED_ARCHIVE || /(?:^|\/)charts\/[^/_.][^/]*\.tgz$/.test(file.name)) {
      if (depth === MOST_NESTED_ARCHIVES)
        throw new UnflapError('limit', 'archives are nested too deeply', { file: file.name });
      const { readArchive } = await import('./archive.ts');
      await checkSchemaReferences(await readArchive(file, [SCHEMA, '.tgz']), project, depth + 1);
    }
    if (file.name.replace(/^(?:charts\/[^/]+\/)*/, '') !== SCHEMA) continue;
    for (const reference of referencesIn(file)) {
      if (!/^https?:\/\//.test(reference)) {
        const reason = `refers to ${JSON.stringify(reference)}, which Helm would read from outside the repository`;
        throw new UnflapError('confinement', `${reason}; inline it, or set skipSchemaValidation`, { file: file.name });
      }
      (await loadRemotes(project)).check(reference, `the reference in ${file.name} to`);
    }
  }
}

function referencesIn({ content }: NamedFile): Set<string> {
  const references = new Set<string>();
  const pending: unknown[] = [];
  try {
    pending.push(JSON.parse(content.toString().trimStart()));
  } catch {
    // Helm cannot read it either, and says so if the chart is enabled.
  }
  for (const node of pending) {
    for (const [key, value] of Object.entries(node ?? {})) {
      if (typeof value === 'object') pending.push(value);
      else if (typeof value === 'string' && REFERENCE_KEYS.has(key) && !NEEDS_NO_LOADING.test(value))
        references.add(value);
    }
  }
  return references;
}
