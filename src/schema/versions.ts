import { UnflapError } from '../support/errors.ts';
import { NEWEST_KUBERNETES, OLDEST_KUBERNETES } from './table.ts';

export const DEFAULT_KUBE_VERSION: string = `1.${NEWEST_KUBERNETES}.0`;

function parseVersion(version: string, what: string, example: string): { major: number; minor: number } {
  const match = /^v?(\d+)\.(\d+)(?:$|[.+-])/.exec(version);
  if (!match) throw new UnflapError('usage', `${JSON.stringify(version)} is not ${what} version such as ${example}`);
  return { major: Number(match[1]), minor: Number(match[2]) };
}

/** The 33 of `v1.33.4-eks-1`. */
export function kubernetesMinor(version: string): number {
  const { major, minor } = parseVersion(version, 'a Kubernetes', `1.${NEWEST_KUBERNETES}`);
  return major === 1 ? minor : major > 1 ? Infinity : 0;
}

export function nearestKnownMinor(minor: number): number {
  return Math.min(Math.max(minor, OLDEST_KUBERNETES), NEWEST_KUBERNETES);
}

/** From each release's go.mod, newest first. Older releases count as the oldest in our table. */
const ARGO_CD_LIBRARIES = [
  { major: 3, minor: 5, kubernetes: 36 },
  { major: 3, minor: 2, kubernetes: 34 },
  { major: 3, minor: 1, kubernetes: 33 },
  { major: 3, minor: 0, kubernetes: 32 },
  { major: 2, minor: 13, kubernetes: 31 },
];

/** The Kubernetes release whose Go types an Argo CD release diffs with. */
export function argoCdLibraryMinor(version: string | undefined): number {
  if (!version) return NEWEST_KUBERNETES;
  const { major, minor } = parseVersion(version, 'an Argo CD', '3.2');
  const release = ARGO_CD_LIBRARIES.find((row) => major > row.major || (major === row.major && minor >= row.minor));
  return release?.kubernetes ?? OLDEST_KUBERNETES;
}

export function isArgoCdAtLeast(version: string, release: string): boolean {
  const [given, wanted] = [parseVersion(version, 'an Argo CD', '3.2'), parseVersion(release, 'an Argo CD', '3.2')];
  return (given.major - wanted.major || given.minor - wanted.minor) >= 0;
}

/** A catalog's `argoMinor` under Argo CD 3.0, which began to ignore `status` and stopped ignoring `preserveUnknownFields`. */
export const ARGO_CD_3_0: number = argoCdLibraryMinor('3.0');
