import type { IncomingMessage, ServerResponse } from 'node:http';
import { requireCrds } from '../config/compact.ts';
import { type Document, readDocuments } from '../manifest/documents.ts';
import { readLiveManifests, readManifests, toManifests } from '../manifest/read.ts';
import { isFields, type KubeObject, type Manifest, type Value } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import { UnflapError } from '../support/errors.ts';
import type { TextFile } from '../support/files.ts';
import { unknownName } from '../support/suggest.ts';
import { decodeText } from '../support/text.ts';
import { readBody } from './body.ts';

/** What a request brings in place of the files that the command line names. */
export interface Upload {
  readonly manifests?: readonly Manifest[];
  /** Read on demand, so that the page can show the manifests whatever is wrong with these. */
  readonly readLive?: () => Manifest[];
  readonly crds?: readonly KubeObject[];
  readonly config?: string;
  /** The manifests as they were written. */
  readonly files?: readonly TextFile[];
}

const PART_NAMES: readonly string[] = ['manifests', 'live', 'crds', 'config'];

interface Part {
  readonly name: string;
  readonly text: string;
  /** Only a label for errors and origins. It is never opened. */
  readonly file: string;
}

const BODY = 'request body';

/** A body is the manifests alone, or named parts: those of a form, or the keys of one map. */
export async function readUpload(request: IncomingMessage, response: ServerResponse): Promise<Upload> {
  const body = await readBody(request, response);
  const contentType = request.headers['content-type'] ?? '';
  if (body.length === 0) return {};
  if (/^multipart\/form-data\b/i.test(contentType)) return assemble(await formParts(body, contentType));
  const text = decodeText(body, BODY);
  const documents = readDocuments(text, BODY);
  const parts = mapParts(documents);
  return parts ? assemble(parts) : { manifests: toManifests(documents), files: [{ file: BODY, text }] };
}

async function formParts(body: Buffer<ArrayBuffer>, contentType: string): Promise<Part[]> {
  const form = await new Response(body, { headers: { 'Content-Type': contentType } }).formData().catch(() => {
    throw new UnflapError('syntax', 'not a valid multipart form', { file: BODY });
  });
  return Promise.all(
    [...form].map(async ([name, value]) => {
      if (typeof value === 'string') return { name, file: name, text: value };
      const file = value.name || name;
      return { name, file, text: decodeText(new Uint8Array(await value.arrayBuffer()), file) };
    }),
  );
}

function mapParts([first, second]: readonly Document[]): Part[] | undefined {
  const map = second ? undefined : first?.value;
  if (!isFields(map) || 'kind' in map || !PART_NAMES.some((name) => name in map)) return undefined;
  const textOf = (value: Value): string => (typeof value === 'string' ? value : [value].flat().map(toJson).join('\n'));
  return Object.entries(map).map(([name, value]) => ({ name, file: name, text: textOf(value) }));
}

function assemble(parts: readonly Part[]): Upload {
  const unknown = parts.find(({ name }) => !PART_NAMES.includes(name));
  if (unknown) throw new UnflapError('usage', unknownName('part', unknown.name, PART_NAMES));
  const named = (name: string): Part[] => parts.filter((part) => part.name === name);
  const [config, secondConfig] = named('config');
  if (secondConfig) throw new UnflapError('usage', 'give the "config" part only once');

  const [manifests, live] = [named('manifests'), named('live')];
  const texts = new Map<string, string>();
  // Of two files with one name, an origin could mean either.
  for (const { file, text } of manifests) texts.set(file, texts.has(file) ? '' : text);
  return {
    files: [...texts].map(([file, text]) => ({ file, text })),
    manifests: manifests[0] && manifests.flatMap(({ text, file }) => readManifests(text, file)),
    readLive: live[0] && (() => live.flatMap(({ text, file }) => readLiveManifests(text, file))),
    crds: named('crds')[0] && requireCrds(named('crds'), 'the "crds" part'),
    config: config?.text,
  };
}
