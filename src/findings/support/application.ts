import { isHook } from '../../argocd/hooks.ts';
import { jsonPointer } from '../../argocd/ignore-differences.ts';
import { syncOptionsOf } from '../../argocd/sync-options.ts';
import { groupOf } from '../../manifest/identity.ts';
import { listAt, type Path, stringAt } from '../../manifest/path.ts';
import type { Value } from '../../manifest/value.ts';
import type { Subject } from '../subject.ts';

// What an Application's own settings already take care of.

/** Whether the object or its Application turns the option on. */
export function hasSyncOption({ object, application }: Subject, option: string): boolean {
  return [...syncOptionsOf(object), ...listAt(application.spec, ['syncPolicy', 'syncOptions'])].includes(
    `${option}=true`,
  );
}

export function optsOutOfServerSideApply({ object }: Subject): boolean {
  return syncOptionsOf(object).includes('ServerSideApply=false');
}

export function usesServerSideApply(subject: Subject): boolean {
  return hasSyncOption(subject, 'ServerSideApply') && !optsOutOfServerSideApply(subject);
}

/** Whether a difference in this field makes the Application OutOfSync. */
export function isCompared(subject: Subject, path: Path): boolean {
  const entries = listAt(subject.application.spec, ['ignoreDifferences']);
  return !isHook(subject.object) && !entries.some((entry) => selects(entry, subject) && covers(entry, path));
}

function selects(entry: Value, { object, name, namespace }: Subject): boolean {
  const field = (key: string): string => stringAt(entry, [key]) ?? '';
  return (
    ['*', groupOf(object)].includes(field('group')) &&
    ['*', object.kind].includes(field('kind')) &&
    ['', name].includes(field('name')) &&
    ['', namespace].includes(field('namespace'))
  );
}

/** Without jq and the live object, an expression that names the field and any manager are taken at their word. */
function covers(entry: Value, path: Path): boolean {
  const texts = (key: string): string[] => listAt(entry, [key]).filter((item) => typeof item === 'string');
  return (
    texts('jsonPointers').some((pointer) => `${jsonPointer(path)}/`.startsWith(`${pointer}/`)) ||
    texts('jqPathExpressions').some((expression) => expression.includes(`.${path.at(-1)}`)) ||
    texts('managedFieldsManagers').length > 0
  );
}
