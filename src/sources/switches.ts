import { UnflapError } from '../support/errors.ts';
import { shownUrl } from '../support/url.ts';

// Each variable is parsed as Argo CD parses the matching key of argocd-cm, so that deploy/ can set it from that key.

export function isEnabled(tool: 'helm' | 'kustomize' | 'jsonnet'): boolean {
  return (process.env[switchOf(tool)] || 'true') === 'true';
}

export function switchOf(tool: string): string {
  return `UNFLAP_${tool.toUpperCase()}_ENABLE`;
}

/** Refuses a value file or a file parameter whose URL has a scheme that is not allowed. */
export function checkScheme(url: string, what: string): void {
  const allowed = (process.env.UNFLAP_HELM_VALUES_FILE_SCHEMES ?? 'https,http').split(',');
  const scheme = url.slice(0, url.indexOf(':')).toLowerCase();
  if (allowed.some((entry) => entry.trim().toLowerCase() === scheme)) return;
  const reason = `the URL scheme "${scheme}" is not allowed by UNFLAP_HELM_VALUES_FILE_SCHEMES`;
  throw new UnflapError('confinement', `${what} ${shownUrl(url)}: ${reason}`);
}

/** The namespace of a release whose Application names none. Natively it depends on the repo server's pod. */
export function defaultNamespace(): string {
  return process.env.UNFLAP_HELM_NAMESPACE || 'default';
}
