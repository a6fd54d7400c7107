import type { Status } from '../server/page.ts';
import type { Preview } from '../server/preview.ts';
import type { Problem } from '../server/problem.ts';

/** What the person has given the page. Files stay bytes, for the server to decode as it decodes any other. */
export interface Choices {
  readonly manifests: readonly File[];
  readonly live: readonly File[];
  /** The rules that they have switched, by name. */
  readonly switches: ReadonlyMap<string, boolean>;
}

/** Its status is 0 when the server gave no answer. */
export interface Failure extends Pick<Problem, 'status' | 'detail' | 'file' | 'line' | 'column'> {
  readonly hadToken?: boolean;
}

const TOKEN = 'unflap-token';

/** Kept for this tab alone. */
export function saveToken(token: string): void {
  sessionStorage.setItem(TOKEN, token);
}

export async function getStatus(): Promise<Status> {
  return (await send('page/status')).json();
}

export async function getPreview({ manifests, live, switches }: Choices): Promise<Preview> {
  return (await send(`page/preview?${query(switches)}`, form({ manifests, live }))).json();
}

/** The real output, with nothing masked. */
export async function getOutput({ manifests, switches }: Choices): Promise<string> {
  const response = await (manifests.length > 0
    ? send(`v1/normalize?${query(switches)}`, form({ manifests }))
    : send(`v1/desired-state?${query(switches)}`));
  return response.text();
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
async function send(path: string, request: RequestInit = {}): Promise<Response> {
  const token = sessionStorage.getItem(TOKEN);
  const headers = { Accept: 'application/yaml, */*;q=0.5', ...(token && { Authorization: `Bearer ${token}` }) };
  const unanswered: Failure = { status: 0, detail: 'Start unflap serve again, and this page will carry on.' };
  const response = await fetch(path, { ...request, headers }).catch(() => Promise.reject(unanswered));
  if (response.ok) return response;
  return Promise.reject({ ...(await response.json().catch(() => unanswered)), hadToken: token !== null });
}
