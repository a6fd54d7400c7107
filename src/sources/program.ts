import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { UnflapError } from '../support/errors.ts';

/** A relative entry of PATH would find a program in the repository, so it is skipped. */
export function searchPath(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
}

export function findProgram(name: string): string {
  const path = (isAbsolute(name) ? [name] : searchPath().map((folder) => join(folder, name))).find(existsSync);
  if (!path) throw new UnflapError('renderer', `this source needs ${name}, which is not on PATH`);
  return path;
}

export function environmentMatching(names: RegExp): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => names.test(name)));
}

/** The part of our environment that a download needs: proxies and certificate authorities. */
export function networkEnvironment(): NodeJS.ProcessEnv {
  return environmentMatching(/^(?:(?:https?|all|no)_proxy|SSL_CERT_(?:FILE|DIR))$/i);
}

/** Each flag that has a value, as one argument, so that no value can pass for a flag. */
export function flags(values: Record<string, string | boolean | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value ? `--${name}${value === true ? '' : `=${value}`}` : [],
  );
}
