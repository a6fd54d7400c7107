import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { maxSatisfying, valid, validRange } from 'semver';
import { normalizeRepoUrl } from '../argocd/repo-url.ts';
import { digest } from '../support/digest.ts';
import { UnflapError } from '../support/errors.ts';
import { shownUrl } from '../support/url.ts';
import { runAsUser } from './user-programs.ts';

export interface Checkout {
  readonly root: string;
  readonly commit: string;
}

export type CheckOut = (repoURL: string, targetRevision: string) => Promise<Checkout>;

const FULL_COMMIT = /^(?:[\da-f]{40}|[\da-f]{64})$/i;
const SHORT_COMMIT = /^[\da-f]{7,}$/i;
/** The files must have the bytes that Argo CD gets, whatever the user's settings. */
const SETTINGS = ['core.autocrlf=false', 'core.eol=lf', 'core.hooksPath=/dev/null', 'protocol.ext.allow=never'];

/** Checks out commits below `folder`. Each repository is asked once for its branches, and each commit fetched once. */
export function checkouts(folder: string): CheckOut {
  const refs = new Map<string, Promise<Map<string, string>>>();
  const done = new Map<string, Promise<Checkout>>();

  return async (repoURL, targetRevision) => {
    const repository = normalizeRepoUrl(repoURL);
    let object = targetRevision;
    if (!FULL_COMMIT.test(object)) {
      const known = refs.get(repository) ?? listRefs(repoURL);
      refs.set(repository, known);
      object = resolveRevision(targetRevision || 'HEAD', await known, repoURL);
    }
    const key = digest([repository, object]);
    const checkout = done.get(key) ?? fetchInto(join(folder, key), repoURL, object);
    done.set(key, checkout);
    return checkout;
  };
}

function git(repoURL: string, args: readonly string[], cwd?: string): Promise<string> {
  const settings = SETTINGS.flatMap((setting) => ['-c', setting]);
  return runAsUser('git', [...settings, ...args], `cannot fetch ${shownUrl(repoURL)}`, { cwd });
}

async function listRefs(repoURL: string): Promise<Map<string, string>> {
  const lines = (await git(repoURL, ['ls-remote', '--', repoURL])).trim().split('\n');
  return new Map(lines.map((line) => line.split('\t').reverse() as [string, string]));
}

/** Always gives hexadecimal digits, so no revision reaches Git as it was written. */
function resolveRevision(revision: string, refs: ReadonlyMap<string, string>, repoURL: string): string {
  const tags = [...refs.keys()].flatMap((ref) => /^refs\/tags\/([^^]+)$/.exec(ref)?.[1] ?? []);
  const isRange = /[*xX<>=~^|]| - /.test(revision) && !valid(revision) && validRange(revision.replaceAll(',', ' '));
  const newest = isRange && maxSatisfying(tags, isRange, { loose: true });
  const names = [revision, `refs/heads/${revision}`, `refs/tags/${revision}`, `refs/tags/${newest}`];
  const object = names.map((name) => refs.get(name)).find(Boolean) ?? SHORT_COMMIT.exec(revision)?.[0];
  if (object) return object;
  throw new UnflapError('io', `${shownUrl(repoURL)} has no branch or tag ${JSON.stringify(revision)}`);
}

async function fetchInto(root: string, repoURL: string, object: string): Promise<Checkout> {
  mkdirSync(root, { recursive: true });
  const run = (...args: string[]): Promise<string> => git(repoURL, args, root);
  await run('init', '--quiet', '--template=');
  await run('remote', 'add', '--', 'origin', repoURL);
  // A shortened hash can only be looked for in the whole history, and some servers give no commit by its hash.
  const fetchAll = (): Promise<string> => run('fetch', '--quiet', '--tags', 'origin');
  await (FULL_COMMIT.test(object)
    ? run('fetch', '--quiet', '--depth=1', 'origin', object).catch(fetchAll)
    : fetchAll());
  await run('checkout', '--quiet', '--detach', object, '--');
  if (existsSync(join(root, '.gitmodules'))) await run('submodule', 'update', '--quiet', '--init', '--recursive');
  return { root, commit: (await run('rev-parse', 'HEAD')).trim() };
}
