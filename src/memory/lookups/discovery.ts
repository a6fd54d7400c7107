import { DEFAULT_KUBE_VERSION } from '../../schema/versions.ts';
import type { Capabilities } from '../../sources/capabilities.ts';
import { groupBy } from '../../support/group-by.ts';

const API_VERSION = /^((?:([^/]+)\/)?([^/A-Z][^/]*))(?:\/([A-Z]\w*))?$/;
const RESOURCE_LIST = /^\/api\/(v[^/]+)$|^\/apis\/([^/]+\/[^/]+)$/;

/** What an API server says of itself, by path. Helm 4 takes its capabilities from this instead of from its flags. */
export function discovery({
  kubeVersion = DEFAULT_KUBE_VERSION,
  apiVersions,
}: Capabilities): (path: string) => unknown {
  const served = [...new Set(['v1/Secret', 'v1/ConfigMap', ...apiVersions])].flatMap((text) => {
    const [, groupVersion, group = '', version, kind] = API_VERSION.exec(text) ?? [];
    return groupVersion ? [{ groupVersion, group, version, kind }] : [];
  });
  const byGroupVersion = groupBy(served, ({ groupVersion }) => groupVersion);

  function groups(): unknown[] {
    const named = [...byGroupVersion.values()].flatMap(([first]) => (first?.group ? [first] : []));
    return [...groupBy(named, ({ group }) => group)].map(([name, members]) => ({
      name,
      versions: members.map(({ groupVersion, version }) => ({ groupVersion, version })),
    }));
  }

  return (path) => {
    const [major, minor] = kubeVersion.split('.');
    if (path === '/version') return { major, minor, gitVersion: `v${kubeVersion}` };
    if (path === '/api') return { kind: 'APIVersions', versions: ['v1'] };
    if (path === '/apis') return { kind: 'APIGroupList', apiVersion: 'v1', groups: groups() };
    // A lookup in an unknown group must find nothing, not fail.
    const [, core, groupVersion = core] = RESOURCE_LIST.exec(path) ?? [];
    if (!groupVersion) return undefined;
    const resources = (byGroupVersion.get(groupVersion) ?? []).flatMap(({ kind }) =>
      kind ? [{ kind, name: `${kind.toLowerCase()}s`, namespaced: true }] : [],
    );
    return { kind: 'APIResourceList', apiVersion: 'v1', groupVersion, resources };
  };
}
