import { ignoreDifferencesYaml } from '../../argocd/ignore-differences.ts';
import { formatId, identify } from '../../manifest/identity.ts';
import { maskAt } from '../../manifest/mask.ts';
import type { Path } from '../../manifest/path.ts';
import type { Fields, Value } from '../../manifest/value.ts';
import { toYaml } from '../../manifest/write.ts';
import { addressOf } from '../../schema/address.ts';
import { formatLocation } from '../../support/errors.ts';
import type { Subject } from '../subject.ts';

/** YAML under a comment that says where it goes. */
export function snippetFor(place: 'the Application' | '.unflap.yaml', content: Fields): string {
  return `# In ${place}\n${toYaml(content)}`;
}

/** Has Argo CD leave the field to its owner, in the diff and in a sync. */
export function ignoreField({ object, kind }: Subject, path: Path): string {
  return `# In the Application\n${ignoreDifferencesYaml(object, addressOf(object, kind.schema, path))}`;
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
