import { join } from 'node:path';
import type { Memory } from '../memory/settings.ts';
import type { Key, Store, Stored } from '../memory/stores/store.ts';
import { cacheFolder } from '../support/disk-cache.ts';

/** Keeps a chart's generated values for as long as the server runs. They are never written to disk. */
export function processMemory(): Memory {
  const folders = new Map<string, Map<string, Stored>>();
  const description = "the server's memory";

  function entriesIn(folder: string): Map<string, Stored> {
    const entries = folders.get(folder) ?? new Map();
    folders.set(folder, entries);
    return entries;
  }

  async function write({ folder, name }: Key, bytes: Buffer, version?: string): Promise<boolean> {
    if (entriesIn(folder).get(name)?.version !== version) return false;
    entriesIn(folder).set(name, { bytes, version: String(Number(version ?? 0) + 1) });
    return true;
  }

  const store: Store = {
    description,
    write,
    locate: () => description,
    read: async ({ folder, name }) => entriesIn(folder).get(name),
    remove: async ({ folder, name }) => void entriesIn(folder).delete(name),
    list: async (folder) => [...entriesIn(folder).keys()],
    readAll: async (folder) => [...entriesIn(folder)].map(([name, stored]) => ({ ...stored, name })),
  };
  return { cache: join(cacheFolder(), 'output'), openStore: async () => store };
}
