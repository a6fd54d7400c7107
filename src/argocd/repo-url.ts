/** Gives one form for all the URLs of a repository, without credentials. */
export function normalizeRepoUrl(url: string): string {
  return url
    .trim()
    .toLowerCase()
    .replace(/^(?:ssh:\/\/|([^@/]+@[^:/]+):\/?)/, (_, host?: string) => (host ? `${host}/` : ''))
    .replace(/^(https?:\/\/)[^/]*@/, '$1')
    .replace(/(?:\.git)?\/?$/, '');
}
