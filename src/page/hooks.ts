import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Status } from '../server/page.ts';
import type { Preview } from '../server/preview.ts';
import { type Choices, type Failure, getPreview, getStatus } from './server.ts';

/** After a failure, `value` is the last good one. */
export interface Loaded<T> {
  readonly value?: T;
  readonly failure?: Failure;
}

const POLL_MILLISECONDS = 600;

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

/** Loads anew when the choices or the revision change. Without a revision there is nothing to load. */
export function usePreview(choices: Choices, revision: string | undefined): Loaded<Preview> & { isLoading: boolean } {
  const [state, setState] = useState<Loaded<Preview> & { choices?: Choices; revision?: string }>({});
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    let isWanted = revision !== undefined;
    // One at a time, so that quick edits do not pile up renders.
    queue.current = queue.current.then(async () => {
      const news = isWanted && (await settle(getPreview(choices)));
      if (isWanted) setState((old) => ({ ...keep(old, choices), ...news, choices, revision }));
    });
    return () => {
      isWanted = false;
    };
  }, [choices, revision]);
  const isCurrent = state.choices === choices && state.revision === revision;
  return { ...keep(state, choices), isLoading: revision !== undefined && !isCurrent };
}

/** The preview of other manifests is no stand-in for these. */
function keep(state: Loaded<Preview> & { choices?: Choices }, choices: Choices): Loaded<Preview> {
  return state.choices?.manifests === choices.manifests ? state : {};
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
