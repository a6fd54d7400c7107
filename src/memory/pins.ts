import { type Path, valueAt } from '../manifest/path.ts';
import type { Manifest, Value } from '../manifest/value.ts';
import { parseYaml } from '../manifest/yaml.ts';
import { groupBy } from '../support/group-by.ts';
import {
  counterparts,
  type Field,
  fromBase64,
  isSecretData,
  textOf,
  toBase64,
  visitFields,
  withValues,
} from './landings/fields.ts';
import type { Namer } from './landings/landings.ts';
import type { Pin } from './stores/record.ts';

/** The served objects with their pins. Fields go by their names in `named`, the run on stand-ins. */
export function withPins(
  served: readonly Manifest[],
  named: readonly Manifest[],
  pins: readonly Pin[],
  namer: Namer,
): readonly Manifest[] {
  if (pins.length === 0) return served;
  const byObject = groupBy(pins, ({ object }) => object);
  const edits = [...counterparts(named, served)].flatMap(([original, manifest]) => {
    const byField = groupBy(byObject.get(namer.objectOf(original)) ?? [], ({ field }) => field);
    return (byField.size > 0 ? pathsIn(original) : []).flatMap((path) => {
      const own = byField.get(namer.fieldOf({ manifest: original, path })) ?? [];
      const before = valueAt(manifest.object, path);
      if (own.length === 0 || before === undefined) return [];
      const text = own.reduce(replaceInLayers, textOf({ manifest, path }, before));
      return text === textOf({ manifest, path }, before)
        ? []
        : { manifest, path, value: valueFrom({ manifest, path }, text, before) };
    });
  });
  return withValues(served, edits);
}

/** Of each string and number, and then of each list, whose order can be pinned. */
function pathsIn(manifest: Manifest): Path[] {
  const leaves: Path[] = [];
  visitFields(manifest, (path) => leaves.push(path));
  const lists = leaves.flatMap((path) => [...path.keys()].flatMap((at) => (path[at] === 0 ? [path.slice(0, at)] : [])));
  return [...leaves, ...new Map(lists.map((path) => [path.join(), path])).values()];
}

function replaceInLayers(text: string, pin: Pin): string {
  if (text.includes(pin.from)) return text.replaceAll(pin.from, () => pin.to);
  return text.replace(/[A-Za-z\d+/]{4,}={0,2}/g, (encoded) => {
    const decoded = fromBase64(encoded);
    return decoded === undefined ? encoded : toBase64(replaceInLayers(decoded, pin));
  });
}

function valueFrom(field: Field, text: string, before: Value): Value {
  if (isSecretData(field) && field.path[0] === 'stringData') return Buffer.from(text, 'base64').toString();
  return typeof before === 'string' ? text : parseYaml(text, { file: 'an imported value' });
}
