import { randomBytes } from 'node:crypto';
import type { Call, Result } from '../../sources/intercept/call.ts';
import { imitate, isRecognizable, vary } from './functions.ts';

// Some charts build a token a character at a time, in a counting loop. Tracing each character would take hundreds of
// runs, so the loop counts as one call. Its result is a seed, from which the characters follow.

const SEED_LENGTH = 32;

export function isInSeries(call: Call): boolean {
  return (
    call.step !== undefined && call.name.startsWith('rand') && !isRecognizable(imitate(call, '').value ?? '', call)
  );
}

export function seriesOf({ site, item }: Call): Call {
  return { site, item, name: 'randAlphaNum', args: [SEED_LENGTH], isSeries: true };
}

export function newSeed(): Result {
  return { value: randomBytes(SEED_LENGTH / 2).toString('hex') };
}

/** `vary` adds a second word to a seed, so that every member differs, however few its outcomes. */
export function memberOf({ value = '' }: Result, call: Call): Result {
  const [seed, variation] = value.split(' ');
  const member = imitate(call, `${seed} ${call.step}`);
  return variation ? vary(call, member, `${variation} ${call.step}`) : member;
}
