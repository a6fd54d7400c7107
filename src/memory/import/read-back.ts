import { identify } from '../../manifest/identity.ts';
import { childAt, valueAt } from '../../manifest/path.ts';
import type { Manifest, Value } from '../../manifest/value.ts';
import { cachedIn } from '../../support/cached.ts';
import { groupBy } from '../../support/group-by.ts';
import { collapsePem } from '../calls/certificates.ts';
import { type Field, isSecretData, itemName, textOf } from '../landings/fields.ts';
import { headingsOf, type Landing, type Namer, type Step } from '../landings/landings.ts';

/** Finds the imported objects that correspond to a render's. */
export interface Live {
  /** The imported forms of a rendered object, the best first. */
  importedFormsOf(manifest: Manifest): readonly Manifest[];
  /** The text of a rendered field in each of those that has it. */
  textsOf(field: Field): string[];
}

/** `isRenamed`: the objects were imported under another release's names. */
export function matchLive(
  rendered: readonly Manifest[],
  landings: readonly Landing[],
  imported: readonly Manifest[],
  { objectOf }: Namer,
  isRenamed = false,
): Live {
  const byName = groupBy(imported, objectOf);
  const renderedNames = new Set(rendered.map(objectOf));
  const strangers = [...byName].flatMap(([name, importedForms]) => (renderedNames.has(name) ? [] : [importedForms]));
  const importedFormsOf = cachedIn(new Map<Manifest, Manifest[]>(), (manifest: Manifest): Manifest[] => {
    const { kind } = manifest.object;
    const candidates = strangers.filter(([liveObject]) => liveObject?.object.kind === kind);
    const step = landings.find((at) => at.manifest === manifest && at.path.join() === 'metadata,name')?.route[0];
    if (step) return candidates.flat().filter(({ object }) => capture(identify(object).name, step, true) !== undefined);
    const importedForms = byName.get(objectOf(manifest));
    if (importedForms || !isRenamed) return importedForms ?? [];
    const unmatched = rendered.filter((other) => other.object.kind === kind && !byName.has(objectOf(other)));
    return (unmatched.length === candidates.length && candidates[unmatched.indexOf(manifest)]) || [];
  });
  return {
    importedFormsOf,
    textsOf: (field) => importedFormsOf(field.manifest).flatMap((liveObject) => liveText(field, liveObject) ?? []),
  };
}

/** List items match by name, since the cluster may have added some. */
function liveText(field: Field, liveObject: Manifest): string | undefined {
  if (isSecretData(field)) return asText(valueAt(liveObject.object, field.path.with(0, 'data')));
  let [own, live]: (Value | undefined)[] = [field.manifest.object, liveObject.object];
  for (const step of field.path) {
    own = childAt(own, step);
    const name = typeof step === 'number' ? itemName(own) : undefined;
    live = (name && Array.isArray(live) && live.find((item) => itemName(item) === name)) || childAt(live, step);
  }
  return asText(live);

  function asText(value: Value | undefined): string | undefined {
    return value == null || value === '' ? undefined : textOf({ ...field, path: [] }, value);
  }
}

/** What a field's text has in the landing's place. Undefined if it has no such line. */
export function readAt({ route }: Landing, fieldText: string): string | undefined {
  let text: string | undefined = route.length > 0 ? fieldText : undefined;
  for (const [depth, step] of route.entries()) {
    const layer: string = depth === 0 ? fieldText : Buffer.from(text ?? '', 'base64').toString();
    text = text === undefined ? undefined : readStep(step, collapsePem(layer));
  }
  return text || undefined;
}

function readStep(step: Step, text: string): string | undefined {
  if (step.lines.join('\n') === '*') return text;
  const lines = text.split('\n');
  const headings = headingsOf(step.lines, step.line);
  // The rest of the line may have been edited, but then what precedes the value has to name it.
  for (const isWholeLine of /\w/.test(step.around.slice(0, step.span + 1).join('')) ? [true, false] : [true]) {
    const matching = (among: readonly string[]): number[] =>
      [...among.keys()].filter(
        (at) =>
          capture(among[at] ?? '', step, isWholeLine) !== undefined &&
          (headings.includes('*') || headingsOf(among, at) === headings),
      );
    const [own, found] = [matching(step.lines), matching(lines)];
    if (own.length === found.length)
      return capture(lines[found[own.indexOf(step.line)] ?? -1] ?? '', step, isWholeLine);
  }
  return undefined;
}

/** Uses the line's fixed text as a pattern, and returns the text at the generated value's position. */
function capture(line: string, { around, contents, span }: Step, isWholeLine: boolean): string | undefined {
  if (!line.startsWith(around[0] ?? '')) return undefined;
  let offset = around[0]?.length ?? 0;
  let captured: string | undefined;
  for (const [index, content] of (isWholeLine ? contents : contents.slice(0, span + 1)).entries()) {
    const next = (around[index + 1] ?? '').slice(0, isWholeLine || index < span ? undefined : 1);
    const endsLine = index === contents.length - 1 && (isWholeLine || next === '');
    // A password can contain the text that follows it, so its usual length is tried first.
    const usual = offset + content.length;
    const found = usual <= line.length && line.startsWith(next, usual) ? usual : line.indexOf(next, offset);
    const end = endsLine ? line.length - next.length : found;
    if (end < offset || !line.startsWith(next, end)) return undefined;
    if (index === span) captured = line.slice(offset, end);
    offset = end + next.length;
  }
  return captured;
}
