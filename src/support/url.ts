export function hasScheme(text: string): boolean {
  return /^[a-z][a-z\d+.-]*:/i.test(text);
}

/** Without a password, and without a query, which may hold a token. */
export function shownUrl(url: string): string {
  return url.replace(/\/\/[^/]*@/, '//').replace(/[?#].*/s, '');
}
