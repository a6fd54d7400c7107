import type { Status } from '../server/page.ts';
import type { Preview } from '../server/preview.ts';
import type { Problem } from '../server/problem.ts';
import { formatLocation } from '../support/errors.ts';

/** What the person has given the page. Files stay bytes, for the server to decode as it decodes any other. */
export interface Choices {
  readonly manifests: readonly File[];
  readonly live: readonly File[];
  /** The rules that they have switched, by name. */
  readonly switches: ReadonlyMap<string, boolean>;
}

/** Its status is 0 when the server gave no answer. */
export type Failure = Pick<Problem, 'status' | 'detail' | 'file' | 'line' | 'column'>;

export function describeFailure({ file, line, column, detail }: Failure): string {
  return file ? `${formatLocation({ file, line, column })}: ${detail}` : detail;
}

const UNANSWERED: Failure = {
  status: 0,
  detail: 'The server gave no answer. If unflap serve has stopped, start it again.',
};

const TOKEN = 'unflap-token';

/** Kept for this tab alone. */
export function saveToken(token: string): void {
  sessionStorage.setItem(TOKEN, token);
}

export async function getStatus(): Promise<Status> {
  return JSON.parse(await send('page/status'));
}

export async function getPreview({ manifests, live, switches }: Choices): Promise<Preview> {
  return JSON.parse(await send(`page/preview?${query(switches)}`, form({ manifests, live })));
}

/** The real output, with nothing masked. */
export function getOutput({ manifests, switches }: Choices): Promise<string> {
  return manifests.length > 0
    ? send(`v1/normalize?${query(switches)}`, form({ manifests }))
    : send(`v1/desired-state?${query(switches)}`);
}

function query(switches: Choices['switches']): URLSearchParams {
  return new URLSearchParams([...switches].map(([name, isOn]) => [isOn ? 'enable' : 'disable', name]));
}

function form(parts: Record<string, readonly File[]>): RequestInit {
  const body = new FormData();
  for (const [name, files] of Object.entries(parts)) for (const file of files) body.append(name, file);
  return { method: 'POST', body: body.keys().next().done ? undefined : body };
}

/** Rejects with a Failure. */
async function send(path: string, request: RequestInit = {}): Promise<string> {
  const token = sessionStorage.getItem(TOKEN);
  const headers = { Accept: 'application/yaml, */*;q=0.5', ...(token && { Authorization: `Bearer ${token}` }) };
  const unanswered = (): Promise<never> => Promise.reject(UNANSWERED);
  const response = await fetch(path, { ...request, headers }).catch(unanswered);
  return response.ok ? response.text().catch(unanswered) : Promise.reject(await response.json().catch(unanswered));
}
