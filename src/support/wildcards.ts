/** `*` stands for any text. Not a regular expression, which takes exponential time over many wildcards. */
export function matchesWildcards(pattern: string, text: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return text === first;
  let offset = first.length;
  for (const part of middle) {
    const found = text.indexOf(part, offset);
    if (found === -1) return false;
    offset = found + part.length;
  }
  return text.startsWith(first) && text.slice(offset).endsWith(last);
}
