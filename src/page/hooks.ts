import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Status } from '../server/page.ts';
import { type Snapshot, track } from './history.ts';
import { type Choices, type Failure, getPreview, getStatus } from './server.ts';

/** After a failure, `value` is the last good one. */
export interface Loaded<T> {
  readonly value?: T;
  readonly failure?: Failure;
}

const POLL_MILLISECONDS = 600;
const RETRY_MILLISECONDS = 1500;

/** Polls, because an EventSource can send no token and a browser allows only six of them to a host. */
export function useStatus(): Loaded<Status> {
  const [status, setStatus] = useState<Loaded<Status>>({});
  useEffect(() => {
    async function poll(): Promise<void> {
      const news = await settle(getStatus());
      setStatus((old) => {
        const next = { ...old, ...news };
        return JSON.stringify(next) === JSON.stringify(old) ? old : next;
      });
      setTimeout(poll, POLL_MILLISECONDS);
    }
    void poll();
  }, []);
  return status;
}

interface PreviewState extends Loaded<Snapshot> {
  /** The files or the source that it shows. The preview of one is no stand-in for another's. */
  readonly subject?: unknown;
  readonly choices?: Choices;
  readonly revision?: string;
  /** The revision of `value`, which is an older one after a failure. */
  readonly goodRevision?: string;
}

/** Loads anew when the choices or the server's revision change, and again when a request goes unanswered. */
export function usePreview(choices: Choices, status: Loaded<Status>): Loaded<Snapshot> & { isLoading: boolean } {
  const [state, setState] = useState<PreviewState>({});
  const queue = useRef(Promise.resolve());
  const subject = choices.manifests.length > 0 ? choices.manifests : status.value?.source?.id;
  const revision = subject && !status.failure ? status.value?.revision : undefined;

  useEffect(() => {
    let isWanted = revision !== undefined;
    async function load(): Promise<void> {
      if (!isWanted) return;
      const { value, failure } = await settle(getPreview(choices));
      if (!isWanted) return;
      if (failure?.status === 0) setTimeout(enqueue, RETRY_MILLISECONDS);
      setState((any) => {
        const old = any.subject === subject ? any : {};
        const news = value && { value: track(old.value, value, old.goodRevision !== revision), goodRevision: revision };
        return { ...old, ...news, failure, subject, choices, revision };
      });
    }
    // One at a time, so that quick edits do not pile up renders.
    function enqueue(): void {
      queue.current = queue.current.then(load);
    }
    enqueue();
    return () => {
      isWanted = false;
    };
  }, [choices, subject, revision]);

  const isCurrent = state.choices === choices && state.revision === revision;
  return { ...(state.subject === subject && state), isLoading: revision !== undefined && !isCurrent };
}

function settle<T>(request: Promise<T>): Promise<Loaded<T>> {
  return request.then(
    (value) => ({ value, failure: undefined }),
    (failure: Failure) => ({ failure }),
  );
}

export function useWindowEvent<Name extends keyof WindowEventMap>(
  name: Name,
  listener: (event: WindowEventMap[Name]) => void,
): void {
  useLayoutEffect(() => {
    addEventListener(name, listener);
    return () => removeEventListener(name, listener);
  });
}
