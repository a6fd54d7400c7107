import { ignoreDifferencesYaml } from '../../argocd/ignore-differences.ts';
import { formatId, identify } from '../../manifest/identity.ts';
import { MASK, maskAt } from '../../manifest/mask.ts';
import type { Path } from '../../manifest/path.ts';
import { type Fields, isEqual, type Value } from '../../manifest/value.ts';
import { toYaml } from '../../manifest/write.ts';
import { addressOf } from '../../schema/address.ts';
import { formatLocation } from '../../support/errors.ts';
import type { Subject } from '../subject.ts';

/** YAML under a comment that says where it goes. */
export function snippetFor(place: 'the Application', content: Fields): string {
  return `# In ${place}\n${toYaml(content)}`;
}

/** The `ignoreDifferences` snippet that makes Argo CD skip the field when it compares and when it syncs. */
export function ignoreField({ object, kind }: Subject, path: Path): string {
  return `# In the Application\n${ignoreDifferencesYaml(object, addressOf(object, kind.schema, path))}`;
}

export function annotate(annotations: Fields): string {
  return toYaml({ metadata: { annotations } });
}

/** The field as YAML. With a Secret's value in it, it is a comment, so that pasting it cannot overwrite the value. */
export function fieldSnippet({ object }: Subject, path: Path, value: Value): string {
  const key = path.at(-1);
  const shown = maskAt(object, path, value);
  const text = toYaml(typeof key === 'string' ? { [key]: shown } : [shown]);
  return isEqual(shown, value) ? text : withoutSecret(text);
}

export function withoutSecret(maskedYaml: string): string {
  const lines = maskedYaml.replaceAll(MASK, 'YOUR VALUE').replace(/^(?=.)/gm, '# ');
  return `# A Secret's value is not shown. Write your own line like this:\n${lines}`;
}

/** Names a second object in a finding, with its Application and its location. */
export function mention({ object, application, origin }: Subject): string {
  const owner = application.name ? `Application ${application.name}, ` : '';
  return `${formatId(identify(object))} (${owner}${formatLocation(origin)})`;
}
