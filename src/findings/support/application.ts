import { isHook } from '../../argocd/hooks.ts';
import { jsonPointer } from '../../argocd/ignore-differences.ts';
import { ignoredFieldsOf } from '../../argocd/ignored-fields.ts';
import { identify } from '../../manifest/identity.ts';
import type { Path } from '../../manifest/path.ts';
import type { Subject } from '../subject.ts';

/**
 * Whether a difference in this field makes the Application OutOfSync. There is no live object to test, so this assumes
 * that the field is ignored if a jq expression names it or if any field manager is ignored.
 */
export function isCompared({ object, namespace, application }: Subject, path: Path): boolean {
  const ignored = ignoredFieldsOf(application.spec, { ...identify(object), namespace });
  return !(
    isHook(object) ||
    ignored.jsonPointers.some((pointer) => `${jsonPointer(path)}/`.startsWith(`${pointer}/`)) ||
    ignored.jqPathExpressions.some((expression) => expression.includes(`.${path.at(-1)}`)) ||
    ignored.managedFieldsManagers.length > 0
  );
}
