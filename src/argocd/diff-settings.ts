import { readDocuments } from '../manifest/documents.ts';
import { childAt, stringAt } from '../manifest/path.ts';
import { type Fields, isFields, type Value } from '../manifest/value.ts';

/** What an installation of Argo CD sets for the comparison of every Application. */
export interface DiffSettings {
  /** In the form of an Application's own entries. */
  readonly ignoreDifferences: readonly Fields[];
  readonly serverSideDiff: boolean;
}

const PER_KIND = 'resource.customizations.ignoreDifferences.';

/** From the `data` of argocd-cm and of argocd-cmd-params-cm. */
export function diffSettingsIn(config: Fields, parameters: Fields): DiffSettings {
  const parse = (text: Value | undefined): Value | undefined =>
    typeof text === 'string' ? readDocuments(text, 'argocd-cm')[0]?.value : text;
  const combined = parse(config['resource.customizations']);
  // A key of its own replaces the same kind's entry in the combined one.
  const byKind = new Map([
    ...Object.entries(isFields(combined) ? combined : {}).map(
      ([key, customization]) => [key, childAt(customization, 'ignoreDifferences')] as const,
    ),
    ...Object.entries(config)
      .filter(([key]) => key.startsWith(PER_KIND))
      .map(([key, text]) => [key.slice(PER_KIND.length).replace(/^all$/, '*/*').replace('_', '/'), text] as const),
  ]);
  const ignoreDifferences = [...byKind].flatMap(([key, text]): Fields[] => {
    const [kind = '', group = ''] = key.split('/').reverse();
    const entry = parse(text);
    return isFields(entry) ? [{ ...entry, group, kind }] : [];
  });
  if (childAt(parse(config['resource.compareoptions']), 'ignoreAggregatedRoles') === true) {
    const jqPathExpressions = ['select(.aggregationRule) | .rules'];
    ignoreDifferences.push({ group: 'rbac.authorization.k8s.io', kind: 'ClusterRole', jqPathExpressions });
  }
  return { ignoreDifferences, serverSideDiff: stringAt(parameters, ['controller.diff.server.side']) === 'true' };
}
