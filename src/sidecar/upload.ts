import { createHash } from 'node:crypto';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { UnflapError } from '../support/errors.ts';
import { type Archive, checkSourceSize } from './archive.ts';
import type { Metadata, Upload } from './protocol.ts';

/** What Argo CD says about a render. */
export interface Request {
  /** The Application's folder in the archive. */
  readonly path: string;
  readonly checksum: string;
  readonly env: Readonly<Record<string, string>>;
}

/** A request must not set these. Argo CD never sends them: it prefixes an Application's variables with ARGOCD_ENV_. */
const RESERVED_VARIABLES = /^(?:UNFLAP_|KUBERNETES_|PATH$|HOME$|TMPDIR$)/;

/**
 * Writes the request's archive to disk. `onRequest` gets the metadata first, even if the upload then fails.
 * A refused stream is still read to its end: the repo-server would report a broken pipe in place of the reason.
 */
export async function receive(
  messages: Readable,
  archive: Archive,
  onRequest: (request: Request) => void,
): Promise<Request> {
  const hash = createHash('sha256');
  let request: Request | undefined;
  let size = 0;
  const descriptor = openSync(archive.file, 'wx', 0o600);
  try {
    await readToEnd(messages, (message) => {
      if (!request && message.metadata) {
        request = requestOf(message.metadata);
        return onRequest(request);
      }
      if (!request || !message.file) throw malformed('it must be metadata and then the pieces of an archive');
      size += message.file.chunk.length;
      checkSourceSize(size, archive);
      hash.update(message.file.chunk);
      writeFileSync(descriptor, message.file.chunk);
    });
  } finally {
    closeSync(descriptor);
  }
  if (!request) throw malformed('it is empty');
  if (hash.digest('hex') !== request.checksum) throw malformed('the archive does not match its checksum');
  return request;
}

/** Fails with the first error of `onMessage`, which is not called again, once the stream has ended. */
export function readToEnd(messages: Readable, onMessage: (message: Upload) => void = () => {}): Promise<void> {
  return new Promise((resolve, reject) => {
    let failure: unknown;
    const fail = (error: unknown): void => {
      failure ??= error;
      reject(failure);
    };
    messages
      .on('data', (message: Upload) => {
        try {
          if (!failure) onMessage(message);
        } catch (error) {
          failure = error;
        }
      })
      .on('end', () => (failure ? reject(failure) : resolve()))
      .on('error', fail)
      .on('close', () => fail(malformed('it was cut off')));
  });
}

function requestOf({ appRelPath, checksum, env }: Metadata): Request {
  const variables = env.filter(({ name }) => name && !RESERVED_VARIABLES.test(name));
  // An environment variable ends at a NUL character.
  const cut = variables.find(({ name, value }) => `${name}${value}`.includes('\0'));
  if (cut) throw new UnflapError('parameter', `the variable ${JSON.stringify(cut.name)} holds a NUL character`);
  return { path: appRelPath, checksum, env: Object.fromEntries(variables.map(({ name, value }) => [name, value])) };
}

function malformed(reason: string): UnflapError {
  return new UnflapError('io', `cannot read Argo CD's request: ${reason}`);
}
