import { UnflapError } from '../support/errors.ts';
import { compileGlob } from '../support/glob.ts';
import { noteUnrepeatable } from '../support/outside-inputs.ts';
import { shownUrl } from '../support/url.ts';
import type { Credential, RemotesFile } from './remotes-file.ts';

/** The administrator's word on URLs, as it applies to one project. */
export interface Remotes {
  readonly hasAllowList: boolean;
  /** Refuses a URL that the allow-list does not cover. `what` says what it is for. `isPinned`: it never changes. */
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
  const isOurs = ({ projects }: { projects?: string[] }): boolean =>
    !projects || projects.some((pattern) => compileGlob(pattern)(project));
  const ours = credentials.filter(isOurs).sort((left, right) => right.url.length - left.url.length);

  return {
    hasAllowList: allow !== undefined,
    check(url, what, isPinned) {
      if (!isPinned) noteUnrepeatable();
      if (!allow || allow.some((entry) => isOurs(entry) && isUnder(entry.url, url))) return;
      const reason = `is not on the allow-list of project "${project}" in the sidecar's UNFLAP_REMOTES_FILE`;
      throw new UnflapError('confinement', `${what} ${shownUrl(url)} ${reason}`);
    },
    credentialFor: (url) => ours.find((entry) => isUnder(entry.url, url)),
    urlOf: (name) => ours.find((entry) => entry.name === name)?.url,
  };
}

/** A prefix ends where a host or a folder does, and a URL that a server could read as climbing out matches none. */
function isUnder(prefix: string, url: string): boolean {
  if (/[\\\s]|(?:\/|%2f|%5c)(?:\.|%2e){2}(?:$|[/;?#%])/i.test(url)) return false;
  if (prefix.endsWith('://')) return url.startsWith(prefix);
  const start = prefix.replace(/\/+$/, '');
  const boundary = /[^/]\/[^/]/.test(start) ? /^(?:\.git)?(?:$|[/?])/ : /^(?:$|[/?])/;
  return url.startsWith(start) && boundary.test(url.slice(start.length));
}
