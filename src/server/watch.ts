import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { attempt } from '../support/attempt.ts';
import { realPath } from '../support/paths.ts';

/** What Git, npm and editors write by themselves, and the server's own log under nohup. */
const NOISE = /^(?:\.git|node_modules|\.idea|\.DS_Store|\.#.*|\..*\.sw.|.*~|nohup\.out)$/;
const PATROL_MILLISECONDS = 500;

export interface Watcher {
  /** Resolves once a change to any of these files and folders would be seen. */
  add(paths: readonly string[]): Promise<void>;
  close(): Promise<void>;
}

export function createWatcher(onChange: () => void, onError: (error: unknown) => void): Watcher {
  const roots = new Map<string, { identity: string | undefined; watcher: FSWatcher | undefined }>();
  let isClosed = false;

  async function start(root: string): Promise<void> {
    if (isClosed) return;
    const identity = identityOf(root);
    const watcher = identity === undefined ? undefined : watchTree(root).on('all', onChange).on('error', onError);
    roots.set(root, { identity, watcher });
    if (watcher) await new Promise<void>((ready) => watcher.once('ready', ready));
  }

  // A watcher ends with its folder, which switching branches can remove and make again.
  const patrol = setInterval(() => {
    for (const [root, { identity, watcher }] of roots) {
      if (identityOf(root) !== identity) Promise.all([watcher?.close(), start(root)]).then(onChange, onError);
    }
  }, PATROL_MILLISECONDS).unref();

  return {
    async add(paths) {
      const added = new Set(paths.map((path) => realPath(resolve(path))));
      await Promise.all([...added].filter((root) => !roots.has(root)).map(start));
    },
    async close() {
      isClosed = true;
      clearInterval(patrol);
      await Promise.all([...roots.values()].map(({ watcher }) => watcher?.close()));
    },
  };
}

/** Links can form loops, and a render reports the targets of those that it follows. */
function watchTree(root: string): FSWatcher {
  const ignored = (path: string): boolean => path !== root && NOISE.test(basename(path));
  return watch(root, { followSymlinks: false, ignoreInitial: true, ignored });
}

/** Tells a folder from a later one at the same path. A watcher follows a replaced file by itself. */
function identityOf(path: string): string | undefined {
  const stats = attempt(() => statSync(path));
  return stats && (stats.isDirectory() ? `${stats.ino} ${stats.birthtimeMs}` : 'file');
}
