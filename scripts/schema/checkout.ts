import { execFileSync } from 'node:child_process';

/** One revision of a Git repository, read without touching its work tree. */
export interface Checkout {
  files(): string[];
  read(path: string): string;
}

export function git(repository: string, ...args: string[]): string {
  return execFileSync('git', ['-C', repository, ...args], { encoding: 'utf8', maxBuffer: Infinity });
}

export function checkout(repository: string, revision: string): Checkout {
  let files: string[] | undefined;
  return {
    files: () => (files ??= git(repository, 'ls-tree', '-r', '--name-only', revision).trim().split('\n')),
    read: (path) => git(repository, 'show', `${revision}:${path}`),
  };
}
