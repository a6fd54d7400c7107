import { InvalidArgumentError, Option } from '@commander-js/extra-typings';

/** Reads a flag's value. An empty shell variable must not make the next flag the value. */
export function value(text: string): string {
  if (/^-./.test(text)) throw new InvalidArgumentError('It needs a value, and this is another flag.');
  return text;
}

/** For a flag that can be given several times. */
export function values(text: string, earlier: string[] | undefined): string[] {
  return [...(earlier ?? []), value(text)];
}

/** For a flag that can be given several times, each with a list joined by commas. */
export function lists(text: string, earlier: string[] | undefined): string[] {
  return [
    ...(earlier ?? []),
    ...value(text)
      .split(/[\s,]+/)
      .filter(Boolean),
  ];
}

export function wholeNumber(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It takes a whole number.');
}

/** The first format is the default. */
export function outputOption<const Format extends string>(
  help: string,
  formats: readonly [Format, ...Format[]],
): Option<'-o, --output <format>', undefined, Format, undefined, false, Format> {
  return new Option('-o, --output <format>', help).choices(formats).default(formats[0]);
}
