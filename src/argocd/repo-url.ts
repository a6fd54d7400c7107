/** Argo CD spells one repository in several ways. Credentials in the URL are no part of it. */
export function normalizeRepoUrl(url: string): string {
  return url
    .trim()
    .toLowerCase()
    .replace(/^(?:ssh:\/\/|([^@/]+@[^:/]+):\/?)/, (_, host?: string) => (host ? `${host}/` : ''))
    .replace(/^(https?:\/\/)[^/]*@/, '$1')
    .replace(/(?:\.git)?\/?$/, '');
}
