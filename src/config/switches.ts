export function splitNames(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}
