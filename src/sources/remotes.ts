import { UnflapError } from '../support/errors.ts';
import { compileGlob } from '../support/glob.ts';
import { noteUnrepeatable } from '../support/outside-inputs.ts';
import { shownUrl } from '../support/url.ts';
import type { Credential, RemotesFile } from './remotes-file.ts';

/** The allow-list and the credentials in UNFLAP_REMOTES_FILE, for one project. */
export interface Remotes {
  readonly hasAllowList: boolean;
  /**
   * Throws if the allow-list does not cover the URL. `what` names it in the error. `isPinned`: its content never
   * changes.
   */
  check(url: string, what: string, isPinned?: boolean): void;
  /** The credential with the longest prefix of the URL. */
  credentialFor(url: string): Credential | undefined;
  /** The URL of the repository that a dependency names with `@name`. */
  urlOf(name: string): string | undefined;
}

export async function loadRemotes(project: string): Promise<Remotes> {
  const file = process.env.UNFLAP_REMOTES_FILE;
  const { allow, credentials = [] }: RemotesFile = file
    ? (await import('./remotes-file.ts')).readRemotesFile(file)
    : {};
  const appliesToProject = ({ projects }: { projects?: string[] }): boolean =>
    !projects || projects.some((pattern) => compileGlob(pattern)(project));
  const usable = credentials.filter(appliesToProject).sort((left, right) => right.url.length - left.url.length);

  return {
    hasAllowList: allow !== undefined,
    check(url, what, isPinned) {
      if (!isPinned) noteUnrepeatable();
      if (!allow || allow.some((entry) => appliesToProject(entry) && isUnder(entry.url, url))) return;
      const reason = `is not on the allow-list of project "${project}" in the sidecar's UNFLAP_REMOTES_FILE`;
      throw new UnflapError('confinement', `${what} ${shownUrl(url)} ${reason}`);
    },
    credentialFor: (url) => usable.find((entry) => isUnder(entry.url, url)),
    urlOf: (name) => usable.find((entry) => entry.name === name)?.url,
  };
}

/** A prefix matches whole hosts and folders only. A URL with "..", even encoded, matches no prefix. */
function isUnder(prefix: string, url: string): boolean {
  if (/[\\\s]|(?:\/|%2f|%5c)(?:\.|%2e){2}(?:$|[/;?#%])/i.test(url)) return false;
  if (prefix.endsWith('://')) return url.startsWith(prefix);
  const start = prefix.replace(/\/+$/, '');
  const boundary = /[^/]\/[^/]/.test(start) ? /^(?:\.git)?(?:$|[/?])/ : /^(?:$|[/?])/;
  return url.startsWith(start) && boundary.test(url.slice(start.length));
}
