import type { KubernetesClient } from '../../kubernetes/client.ts';

/** Both parts are lower-case letters, digits and dashes. */
export interface Key {
  readonly folder: string;
  readonly name: string;
}

export interface Stored {
  readonly bytes: Buffer;
  readonly version: string;
}

/** Bytes by key, with the one guarantee that racing replicas need: of two writes over one version, one fails. */
export interface Store {
  /** For people: where the store is. */
  readonly description: string;
  /** Where a store of Secrets is. Published schemas lie beside them. */
  readonly cluster?: { readonly client: KubernetesClient; readonly namespace: string };
  /** For people: where the bytes of a key are. */
  locate(key: Key): string;
  read(key: Key): Promise<Stored | undefined>;
  /** False if the key is no longer at `version`. With no version, it must not exist. */
  write(key: Key, bytes: Buffer, version?: string): Promise<boolean>;
  remove(key: Key): Promise<void>;
  /** The names of a folder's keys. */
  list(folder: string): Promise<string[]>;
  /** All of a folder, in one request. */
  readAll(folder: string): Promise<(Stored & { readonly name: string })[]>;
}
