import { parseArgs } from 'node:util';
import { UnflapError } from '../support/errors.ts';
import { unknownName } from '../support/suggest.ts';
import type { Flags, FlagValues } from './command.ts';

export function parseArguments(args: string[], flags: Flags): { values: FlagValues<Flags>; operands: string[] } {
  const options = Object.fromEntries(
    Object.entries(flags).map(([name, { value, short, repeats }]) => [
      name,
      { type: value ? 'string' : 'boolean', multiple: repeats === true, ...(short && { short }) } as const,
    ]),
  );
  // Not strict, so that the messages are ours and can suggest a name.
  const { values, positionals, tokens } = parseArgs({ args, options, strict: false, tokens: true });
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const flag = Object.hasOwn(flags, token.name) ? flags[token.name] : undefined;
    if (!flag) {
      const known = Object.keys(flags).map((name) => `--${name}`);
      throw new UnflapError('usage', unknownName('flag', token.rawName, known));
    }
    const lacksValue = token.value === undefined || (!token.inlineValue && /^-./.test(token.value));
    if (flag.value && lacksValue) throw new UnflapError('usage', `${token.rawName} needs a value: ${flag.value}`);
    if (!flag.value && token.inlineValue) throw new UnflapError('usage', `${token.rawName} takes no value`);
  }
  return { values: values as FlagValues<Flags>, operands: positionals };
}
