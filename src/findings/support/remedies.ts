import { formatLocation } from '../../errors.ts';
import { formatId, identify, type ObjectId } from '../../manifest/identity.ts';
import type { Path } from '../../manifest/path.ts';
import type { Fields, Value } from '../../manifest/value.ts';
import { toYaml } from '../../manifest/write.ts';
import { maskAt } from '../../report/mask.ts';
import type { Subject } from '../subject.ts';

export function jsonPointer(path: Path): string {
  return path.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

/** YAML under a comment that says where it goes. */
export function snippetFor(place: 'the Application' | '.unflap.yaml', content: Fields): string {
  return `# In ${place}\n${toYaml(content)}`;
}

/** Has Argo CD leave the fields to their owner, in the diff and in a sync. */
export function ignoreDifferences({ group, kind, namespace, name }: ObjectId, paths: readonly Path[]): string {
  const entry = { ...(group && { group }), kind, name, ...(namespace && { namespace }) };
  return snippetFor('the Application', {
    spec: {
      ignoreDifferences: [{ ...entry, jsonPointers: paths.map(jsonPointer) }],
      syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] },
    },
  });
}

export function annotate(annotations: Fields): string {
  return toYaml({ metadata: { annotations } });
}

/** The field as YAML, masked if it is a Secret's. */
export function fieldSnippet({ object }: Subject, path: Path, value: Value): string {
  const key = path.at(-1);
  const shown = maskAt(object, path, value);
  return toYaml(typeof key === 'string' ? { [key]: shown } : [shown]);
}

/** Points at another object than the one that a finding is listed under. */
export function mention({ object, application, origin }: Subject): string {
  const owner = application.name ? `Application ${application.name}, ` : '';
  return `${formatId(identify(object))} (${owner}${formatLocation(origin)})`;
}
