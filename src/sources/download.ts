import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { messageOf, UnflapError } from '../support/errors.ts';
import { checkInputSize } from '../support/text.ts';
import { shownUrl } from '../support/url.ts';
import { environmentMatching } from './program.ts';
import type { Remotes } from './remotes.ts';

const MOST_REDIRECTS = 10;

/** A file over HTTP, through the proxy that Helm would use. The allow-list holds for each redirect too. */
export async function download(url: string, what: string, remotes: Remotes, signal: AbortSignal): Promise<Buffer> {
  const failure = (reason: string): UnflapError => new UnflapError('io', `${what} ${shownUrl(url)}: ${reason}`);
  const hasProxy = Object.values(environmentMatching(/^https?_proxy$/i)).some(Boolean);
  const dispatcher = hasProxy ? new EnvHttpProxyAgent() : new Agent();
  try {
    for (let [target, hop] = [url, 0]; hop <= MOST_REDIRECTS; hop++) {
      if (!/^https?:\/\//i.test(target)) {
        throw new UnflapError('confinement', `${what} ${shownUrl(target)} is not an http or https URL`);
      }
      remotes.check(target, what);
      const { statusCode, headers, body } = await request(target, {
        dispatcher,
        signal,
        headers: authorization(target),
      });
      if (statusCode === 200) return await readBody(body, url);
      await body.dump();
      if (!headers.location) throw failure(`the server answered ${statusCode}`);
      target = new URL(String(headers.location), target).href;
    }
    throw failure('too many redirects');
  } catch (error) {
    if (error instanceof UnflapError) throw error;
    throw failure(signal.aborted ? `the download was stopped ${signal.reason}` : messageOf(error));
  } finally {
    await dispatcher.destroy();
  }
}

function authorization(url: string): Record<string, string> {
  const { username, password } = new URL(url);
  const pair = Buffer.from(decodeURIComponent(`${username}:${password}`));
  return username ? { authorization: `Basic ${pair.toString('base64')}` } : {};
}

async function readBody(body: Dispatcher.ResponseData['body'], url: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    checkInputSize(size, shownUrl(url));
  }
  return Buffer.concat(chunks);
}
