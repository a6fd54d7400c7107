import * as v from 'valibot';
import { type ErrorCode, type Location, UnflapError } from '../support/errors.ts';
import { unknownName } from '../support/suggest.ts';
import { formatPath, type Path } from './path.ts';
import { isFields } from './value.ts';

type Schema<Output> = v.GenericSchema<unknown, Output>;

const anyMap = v.custom<Record<string, unknown>>(isFields, 'expected a map');

/** A map with these fields and no others. As in any Kubernetes object, a null field is an absent one. */
export function block<const Entries extends v.ObjectEntries>(
  entries: Entries,
): Schema<v.InferOutput<v.StrictObjectSchema<Entries, undefined>>> {
  return v.pipe(
    anyMap,
    v.transform((map) => Object.fromEntries(Object.entries(map).filter(([, value]) => value !== null))),
    v.strictObject(entries, ({ expected, input }) =>
      expected === 'never' ? unknownName('field', String(input), Object.keys(entries)) : 'is required',
    ),
  );
}

/** Unlike valibot's `record`, it keeps keys such as `constructor`. */
export function mapOf<Output>(item: Schema<Output>): Schema<Record<string, Output>> {
  return v.pipe(
    anyMap,
    v.transform((map) => new Map(Object.entries(map))),
    v.map(v.string(), item),
    v.transform((map) => Object.fromEntries(map)),
  );
}

const TYPE_NAMES: Record<string, string> = { string: 'a string; quote it', boolean: 'true or false', array: 'a list' };

/** The message names the field and never its value, which may be a password. */
export function validate<Output>(
  schema: Schema<Output>,
  input: unknown,
  code: ErrorCode,
  what: string,
  locate?: (path: Path) => Location,
): Output {
  const result = v.safeParse(schema, input, {
    abortPipeEarly: true,
    message: ({ type, expected }) => `expected ${TYPE_NAMES[type] ?? expected}`,
  });
  if (result.success) return result.output;
  // A misspelled field is the reason why another is missing.
  const {
    path = [],
    expected,
    message,
  } = result.issues.find((issue) => issue.expected === 'never') ?? result.issues[0];
  const keys = path.map(({ key }) => key) as Path;
  const field = formatPath(expected === 'never' ? keys.slice(0, -1) : keys);
  throw new UnflapError(code, [what, field, message].filter(Boolean).join(': '), locate?.(keys));
}
