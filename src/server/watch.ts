import { basename, resolve } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';

/** What Git, npm and editors write by themselves, and logs, which may be the server's own. */
const NOISE = /^(?:\.git|node_modules|\.idea|\.DS_Store|\.#.*|\..*\.sw.|.*~|.*\.log|nohup\.out)$/;

export interface Watcher {
  /** Resolves once a change to any of these files and folders would be seen. */
  add(paths: readonly string[]): Promise<void>;
  close(): Promise<void>;
}

export function createWatcher(onChange: () => void, onError: (error: unknown) => void): Watcher {
  const known = new Set<string>();
  const watchers: FSWatcher[] = [];
  let isClosed = false;
  return {
    async add(paths) {
      const added = paths.map((path) => resolve(path)).filter((path) => !known.has(path));
      if (added.length === 0 || isClosed) return;
      for (const path of added) known.add(path);
      // One for each batch, as a watcher says only once that it is ready.
      const watcher = watch(added, {
        ignoreInitial: true,
        ignored: (path) => NOISE.test(basename(path)) && !known.has(path),
      });
      watchers.push(watcher.on('all', onChange).on('error', onError));
      await new Promise<void>((ready) => watcher.once('ready', ready));
    },
    async close() {
      isClosed = true;
      await Promise.all(watchers.map((watcher) => watcher.close()));
    },
  };
}
