import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { Client, credentials } from '@grpc/grpc-js';
import { Header, type HeaderData } from 'tar';
import { pluginService } from '../../src/sidecar/protocol.ts';

export type Entry = HeaderData & { path: string; text?: string };

/** A gzip tar with exactly these entries. As after a new checkout, no two have the same times. */
export function archiveOf(files: Record<string, string> | Entry[]) {
  const entries = Array.isArray(files) ? files : Object.entries(files).map(([path, text]) => ({ path, text }));
  const mtime = new Date(Math.random() * Date.now());
  const blocks = entries.flatMap(({ text = '', ...fields }) => {
    const [header, body] = [Buffer.alloc(512), Buffer.from(text)];
    new Header({ type: 'File', mode: 0o644, size: body.length, mtime, ...fields }).encode(header, 0);
    return [header, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

export interface Call {
  archive: Buffer;
  path?: string;
  env?: Record<string, string>;
  checksum?: string;
  signal?: AbortSignal;
}

const CHUNK = 64 * 1024;

/** One call on a connection of its own, as the repo-server makes it. */
// biome-ignore lint/suspicious/noExplicitAny: each method has its own answer
export function callPlugin(socket: string, method: string, call?: Call): Promise<any> {
  const client = new Client(`unix:${socket}`, credentials.createInsecure(), {
    'grpc.max_receive_message_length': -1,
    'grpc.use_local_subchannel_pool': 1,
    'grpc.enable_channelz': 0,
    'grpc.enable_http_proxy': 0,
  });
  // biome-ignore lint/style/noNonNullAssertion: a wrong name fails the test
  const { path, requestSerialize, responseDeserialize } = pluginService[method]!;
  return new Promise((resolve, reject) => {
    const done = (error: unknown, answer: unknown) => (error ? reject(error) : resolve(answer));
    if (!call) return void client.makeUnaryRequest(path, requestSerialize, responseDeserialize, {}, done);
    const { archive, checksum = createHash('sha256').update(archive).digest('hex') } = call;
    const stream = client.makeClientStreamRequest(path, requestSerialize, responseDeserialize, done);
    call.signal?.addEventListener('abort', () => stream.cancel());
    const env = Object.entries(call.env ?? {}).map(([name, value]) => ({ name, value }));
    stream.write({ metadata: { appRelPath: call.path ?? '.', checksum, env } });
    for (let at = 0; at < archive.length; at += CHUNK)
      stream.write({ file: { chunk: archive.subarray(at, at + CHUNK) } });
    stream.end();
  }).finally(() => client.close());
}

/** The samples of a page of metrics, by their name and labels as written. */
export async function metricsAt(url: string): Promise<Record<string, number>> {
  const samples = (await (await fetch(url)).text()).matchAll(/^([^#\n].*) (\S+)$/gm);
  return Object.fromEntries([...samples].map(([, name, value]) => [name, Number(value)]));
}
