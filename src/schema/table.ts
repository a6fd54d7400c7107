import { cachedIn, once } from '../support/cached.ts';
import { groupBy } from '../support/group-by.ts';
import table from './data/kubernetes.json' with { type: 'json' };
import { defineSchema, existsIn, type KindSchema, type Releases, type Schema, type SchemaType } from './model.ts';

// The table has one row of text per Go struct, decoded when a manifest first reaches that struct.
// A row's entries read `name:*TYPE?,flag,flag=value`, where `*` marks a pointer and `?` a field that is
// omitted when empty. TYPE is a leaf, `[]TYPE`, `{}TYPE`, or a struct: `core/v1.EnvVar`, or `.EnvVar`
// within one package. A field whose facts changed has one entry for each run of releases.

const kindRows: Record<string, string> = table.kinds;
const typeRows: Record<string, string> = table.types;

export const OLDEST_KUBERNETES: number = table.oldest;
export const NEWEST_KUBERNETES: number = table.newest;

interface Entry extends Releases {
  readonly notation: string;
  readonly flags: ReadonlyMap<string, string | undefined>;
}

function parseEntry(text: string): Entry {
  const [notation = '', ...pairs] = text.split(',');
  const flags = new Map(pairs.map((pair) => pair.split('=') as [string, string | undefined]));
  return { notation, flags, since: Number(flags.get('since') ?? 0), until: Number(flags.get('until') ?? Infinity) };
}

/** The facts for this release or the nearest one, with the whole span in which the field exists. */
function entryFor(texts: string[], minor: number): Entry {
  const entries = texts.map(parseEntry);
  const nearest = entries.reduce((best, entry) => (existsIn(best, minor) || entry.since > minor ? best : entry));
  return { ...nearest, since: entries[0]?.since ?? 0, until: entries.at(-1)?.until ?? Infinity };
}

/** By release, and then by struct. */
const structsIn = cachedIn(new Map<number, (struct: string) => ReadonlyMap<string, Schema>>(), (minor) =>
  cachedIn(new Map<string, ReadonlyMap<string, Schema>>(), (struct) => decodeStruct(struct, minor)),
);

function decodeStruct(struct: string, minor: number): ReadonlyMap<string, Schema> {
  const entries = [...(typeRows[struct] ?? '').matchAll(/(\S+?):(\S+)/g)];
  const ownPackage = struct.slice(0, struct.indexOf('.'));
  return new Map(
    [...groupBy(entries, ([, name = '']) => name)].map(([name, variants]) => {
      const texts = variants.map(([, , text = '']) => text);
      return [name, decodeField(entryFor(texts, minor), ownPackage, minor)];
    }),
  );
}

function decodeField({ notation, flags, since, until }: Entry, ownPackage: string, minor: number): Schema {
  const type = notation.replace(/^\*|\?$/g, '').replace(/(?<!\w)\./, `${ownPackage}.`);
  return decodeType(type, minor, {
    pointer: notation.startsWith('*'),
    omitEmpty: notation.endsWith('?'),
    keys: flags.get('keys')?.split('+'),
    atomic: flags.has('atomic'),
    loose: flags.has('loose'),
    milli: flags.has('milli'),
    default: flags.get('default'),
    since,
    until,
  });
}

function decodeType(type: string, minor: number, facts: Partial<Schema> = {}): Schema {
  if (type.startsWith('[]') || type.startsWith('{}')) {
    const items = decodeType(type.slice(2), minor, { milli: facts.milli === true });
    return defineSchema({ ...facts, type: type.startsWith('[]') ? 'list' : 'map', items });
  }
  const name = type.split('.')[1];
  if (!name) return defineSchema({ ...facts, type: type as SchemaType });

  return defineSchema({ ...facts, type: 'struct', name, fields: once(() => structsIn(minor)(type)) });
}

export function builtInKind(apiVersion: string, kind: string, minor: number): KindSchema | undefined {
  const row = kindRows[`${apiVersion}/${kind}`];
  if (!row) return undefined;
  const { notation, flags, since, until } = entryFor(row.split(' '), minor);
  const schema = decodeType(notation, minor);
  // A Node is the one kind that is created with its status.
  const ignoresStatus = schema.fields().has('status') && kind !== 'Node';
  return { source: 'built-in', schema, namespaced: !flags.has('cluster'), ignoresStatus, since, until };
}

/** Every built-in kind as `group/version/Kind`. */
export function builtInKindNames(): string[] {
  return Object.keys(kindRows);
}

export function objectMetadata(minor: number): Schema {
  return decodeType('meta/v1.ObjectMeta', minor);
}
