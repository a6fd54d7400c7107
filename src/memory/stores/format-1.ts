import * as v from 'valibot';
import { readDocuments } from '../../manifest/documents.ts';
import { childAt, listAt } from '../../manifest/path.ts';
import { type Fields, isFields, type KubeObject, type Value } from '../../manifest/value.ts';
import { unpackChart } from '../../sources/helm/unpack.ts';
import type { HelmInputs } from '../../sources/renderer.ts';
import { digest } from '../../support/digest.ts';
import { packImport } from '../import/pack.ts';
import { emptyRecord, ownership, parseStored, type StateRecord, time } from './record.ts';

// Format 1 held whole renders, and the keys that a chart looked up. They are read as an import is.

const text = v.string();
const snapshot = v.object({
  id: v.pipe(text, v.regex(/^[\da-f]+$/)),
  parts: v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(1000)),
});
const schema = v.object({
  ...ownership,
  values: v.array(v.object({ kind: text, namespace: text, name: text, key: text, value: text })),
  /** The most recently served first. `request` is empty after an import or a move. */
  renders: v.array(v.object({ inputs: text, request: text, snapshot, servedAt: time })),
});

export type Snapshot = v.InferOutput<typeof snapshot>;

/** Takes the render of these inputs, or else the one that was served last. */
export async function fromFormat1(
  json: string,
  where: string,
  load: (snapshot: Snapshot) => Promise<string>,
  inputs?: HelmInputs,
): Promise<StateRecord> {
  const old = parseStored(schema, json, where);
  const wanted = inputs && (await digestOf(inputs));
  const same = old.renders.find((render) => render.inputs === wanted);
  const render = same ?? old.renders[0];
  const entries = render ? readDocuments(await load(render.snapshot), where).map(({ value }) => value) : [];
  const rendered = entries.map((entry) =>
    same || !inputs || old.renders.length === 1 ? (childAt(entry, 'object') as KubeObject) : generatedPart(entry),
  );
  const lookedUp = old.values.map(({ kind, namespace, name, key, value }) => ({
    ...{ apiVersion: 'v1', kind, metadata: { name, namespace } },
    data: { [key]: value },
  }));
  // The first that has a value wins. A render holds what was looked up, unless an import came after it.
  const objects = same?.request ? [...rendered, ...lookedUp] : [...lookedUp, ...rendered];
  const imported = objects.length > 0 ? { objects: packImport(objects), isNew: true, isTrusted: true } : undefined;
  return { ...emptyRecord(old), imported, isRenamed: render?.request === '' };
}

/** The render of other inputs may be a preview's, and a password that was set there must not become the generated one. */
function generatedPart(entry: Value): KubeObject {
  const object = { ...(childAt(entry, 'object') as KubeObject) };
  const generated = listAt(entry, ['generated']).map(String);
  for (const field of object.kind === 'Secret' ? ['data', 'stringData'] : []) {
    const keys = Object.entries(isFields(object[field]) ? (object[field] as Fields) : {});
    object[field] = Object.fromEntries(keys.filter(([key]) => generated.includes(`${field},${key}`)));
  }
  return object;
}

/** As format 1 told one set of inputs from another. */
async function digestOf({ files: packed, values, options }: HelmInputs): Promise<string> {
  const isFromArchive = (name: string): boolean => packed.every((file) => file.name !== name);
  const files = (await unpackChart(packed)).filter(({ name, content }) => content.length > 0 || !isFromArchive(name));
  const templates = files.filter(({ name, content }) => name.startsWith('templates/') && content.includes('{{'));
  const mentioned = new Set(
    templates.flatMap(({ content }) => content.toString('latin1').match(/(?<=")[\w.-]+(?=["/])/g) ?? []),
  );
  const structure = /^(?:(?:Chart|requirements|values)\.yaml$|(?:templates|crds|charts)\/)/;
  const own = files
    .filter(({ name }) => structure.test(name) || mentioned.has(name.replace(/\/.*/s, '')))
    .sort((left, right) => (left.name < right.name ? -1 : 1));
  const settings = [...values, ...options].map((content) => ({ name: '', content: Buffer.from(content) }));
  return digest([...own, ...settings].flatMap(({ name, content }) => [name, content]));
}
