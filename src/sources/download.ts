import { messageOf, UnflapError } from '../errors.ts';
import { checkInputSize } from '../manifest/text.ts';
import { type Remotes, shownUrl } from './remotes.ts';

const MOST_REDIRECTS = 10;

/** A file over HTTP. The allow-list holds for each redirect too. */
export async function download(url: string, what: string, remotes: Remotes, signal: AbortSignal): Promise<Buffer> {
  const failure = (reason: string): UnflapError => new UnflapError('io', `${what} ${shownUrl(url)}: ${reason}`);
  try {
    let target = url;
    for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
      if (!/^https?:\/\//i.test(target))
        throw new UnflapError('confinement', `${what} ${shownUrl(target)} is no http or https URL`);
      remotes.check(target, what);
      const response = await fetch(target, { redirect: 'manual', signal });
      if (response.ok) return await readBody(response, url);
      const location = response.headers.get('location');
      if (!location) throw failure(`the server answered ${response.status}`);
      target = new URL(location, target).href;
    }
    throw failure('too many redirects');
  } catch (error) {
    if (error instanceof UnflapError) throw error;
    throw failure(signal.aborted ? `was stopped ${signal.reason}` : messageOf((error as Error).cause ?? error));
  }
}

async function readBody(response: Response, url: string): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    checkInputSize(size, shownUrl(url));
  }
  return Buffer.concat(chunks);
}
