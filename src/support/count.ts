/** For example: `1 object`, `1,200 objects`. */
export function count(amount: number, noun: string): string {
  // Not toLocaleString, whose first call loads ICU's data.
  return `${String(amount).replace(/\B(?=(?:\d{3})+$)/g, ',')} ${noun}${amount === 1 ? '' : 's'}`;
}
