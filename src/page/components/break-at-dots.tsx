import type { ComponentChildren } from 'preact';

/** A browser wraps at hyphens, but would cut a CRD's name or a field's path in the middle of a word. */
export function breakAtDots(name: string): ComponentChildren {
  return name.split(/(?=\.)/).map((part, index) => [<wbr key={index} />, part]);
}
