import { UnflapError } from '../support/errors.ts';
import { unknownName } from '../support/suggest.ts';

export interface Flag {
  readonly help: string;
  readonly short?: string;
  /** What help calls its value, such as `FILE`. A flag without one is a switch. */
  readonly value?: string;
  readonly repeats?: true;
}

export type Flags = Readonly<Record<string, Flag>>;

export type FlagValues<F extends Flags> = {
  readonly [Name in keyof F]?: F[Name] extends { repeats: true }
    ? string[]
    : F[Name] extends { value: string }
      ? string
      : boolean;
};

/** A command returns its output whole, so one that fails prints none of it. */
export interface Outcome {
  readonly output: string | Uint8Array;
  /** 1 when something was found. Errors are thrown, and exit with 2. */
  readonly exitCode?: 0 | 1;
}

export interface Command<F extends Flags = Flags> {
  /** What follows the command's name in help, such as `[PATH...]`. */
  readonly usage: string;
  /** More help, below the summary. */
  readonly details?: string;
  readonly flags: F;
  run(flags: FlagValues<F>, operands: string[]): Promise<Outcome>;
}

export function defineCommand<const F extends Flags>(command: Command<F>): Command {
  return command as Command;
}

/** A flag's value among its choices. The first choice is the default. */
export function choose<const T extends string>(
  what: string,
  value: string | undefined,
  choices: readonly [T, ...T[]],
): T {
  const choice = value === undefined ? choices[0] : choices.find((candidate) => candidate === value);
  if (choice === undefined) throw new UnflapError('usage', unknownName(what, String(value), choices));
  return choice;
}
