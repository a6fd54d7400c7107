import { argoCdHas } from '../argocd/releases.ts';
import { UnflapError } from '../support/errors.ts';
import type { Source } from './source.ts';

/** What a chart is told about the destination cluster. */
export type Capabilities = Pick<Source, 'kubeVersion' | 'apiVersions'>;

/** A block's own settings win over the cluster's. Argo CD cuts `v1.33.4-eks-1` down to its numbers. */
export function capabilitiesOf(source: Source, block: Partial<Capabilities>): Capabilities {
  const version = block.kubeVersion || source.kubeVersion;
  const numbers = version && /^\s*v?(\d+(?:\.\d+)+)/.exec(version)?.[1];
  if (version && !numbers) {
    throw new UnflapError('parameter', `${JSON.stringify(version)} is not a Kubernetes version such as "1.33"`);
  }
  const kubeVersion =
    block.kubeVersion && !argoCdHas('bareKubeVersion') ? block.kubeVersion.replaceAll('+', '') : numbers;
  return { kubeVersion, apiVersions: block.apiVersions?.length ? block.apiVersions : source.apiVersions };
}
