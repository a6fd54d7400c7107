import type { Draft } from './draft.ts';

export interface Rule {
  /** The user's handle on it. */
  readonly name: string;
  /** What it does, in one line. */
  readonly description: string;
  /** Why that stops a flap, in one line. */
  readonly reason: string;
  /** A rule with a risk is off unless the user enables it. */
  readonly risk?: string;
  apply(draft: Draft): void;
}
