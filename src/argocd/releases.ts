import { isArgoCdAtLeast } from '../schema/versions.ts';

/** The first release of Argo CD that renders in each of these ways. */
const FIRST_RELEASES = {
  /** Kustomize's `helmCharts` are told the cluster's version and APIs. */
  kustomizeCapabilities: '2.13',
  /** In a Helm parameter, a comma is escaped at the start and after another comma too. */
  everyCommaEscaped: '2.14',
  shortRevision8: '2.14',
  projectName: '3.0',
  skipMarker: '3.1',
  /** The option `kubeVersion` is cut down to its numbers. Before, it lost only a "+". */
  bareKubeVersion: '3.1',
  /** Value files can be globs, and one that is listed twice counts only in its first place. */
  valueFileGlobs: '3.4',
} as const;

/** The options that Argo CD 2.12 lacks, by the release that brought them. Until then, the CRD prunes them. */
export const NEWER_OPTIONS: Readonly<Record<string, string>> = {
  'helm.namespace': '2.13',
  'helm.kubeVersion': '2.13',
  'helm.apiVersions': '2.13',
  'helm.skipTests': '2.14',
  'helm.skipSchemaValidation': '2.14',
  'kustomize.kubeVersion': '2.13',
  'kustomize.apiVersions': '2.13',
  'kustomize.ignoreMissingComponents': '3.0',
  'kustomize.labelIncludeTemplates': '3.0',
  'directory.disableExtensionFilter': '3.6',
};

/** Whether the Argo CD that `UNFLAP_ARGOCD_VERSION` names is this release or a later one. The default is the newest. */
export function isReleased(release: string): boolean {
  const version = process.env.UNFLAP_ARGOCD_VERSION;
  return !version || isArgoCdAtLeast(version, release);
}

export function argoCdHas(behaviour: keyof typeof FIRST_RELEASES): boolean {
  return isReleased(FIRST_RELEASES[behaviour]);
}
