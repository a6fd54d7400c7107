import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { chartOf, isRendered, isSameCheckout, sourcesOf, textOf } from '../argocd/application.ts';
import { refSourcesOf } from '../argocd/plugin-source.ts';
import type { Fields, KubeObject } from '../manifest/value.ts';
import { applicationInput } from '../pipeline/application-inputs.ts';
import type { Input } from '../pipeline/input.ts';
import type { PipelineOptions } from '../pipeline/options.ts';
import { applicationSource } from '../sources/application.ts';
import { digest } from '../support/digest.ts';
import { UnflapError } from '../support/errors.ts';
import { type Checkout, checkouts } from './checkouts.ts';
import { userHelm } from './user-helm.ts';

export type FetchInputs = (application: KubeObject, options: PipelineOptions) => Promise<Input[]>;

/** Fetches each source of an Application at its revision, below `folder`. Applications share what is fetched. */
export function inputFetcher(folder: string): FetchInputs {
  const checkOut = checkouts(folder);
  const helm = userHelm(folder);
  const nothing = { root: join(folder, 'empty'), commit: '' };
  mkdirSync(nothing.root);

  async function checkoutOf(source: Fields): Promise<Checkout> {
    const [repoURL, revision] = [textOf(source, 'repoURL'), textOf(source, 'targetRevision')];
    if (chartOf(source)) return { ...nothing, commit: revision };
    if (!repoURL.startsWith('oci://')) return checkOut(repoURL, revision);
    throw new UnflapError('usage', 'its source is an OCI artifact that is no chart; unpack it and run "unflap diff"');
  }

  async function inputOf(application: KubeObject, source: Fields, options: PipelineOptions): Promise<Input> {
    const sources = sourcesOf(application.spec);
    const lenders = refSourcesOf(source, sources);
    const home = (chartOf(source) && lenders[0]) || source;
    const others = lenders.filter((lender) => !isSameCheckout(lender, home));
    const { root: own, commit } = await checkoutOf(home);
    const root = others.length > 0 ? joined(own, await Promise.all(others.map(checkoutOf))) : own;
    const entry = others.length > 0 ? await entryWithLoans() : applicationSource(application, source, root);
    return applicationInput({ ...entry, declared: { application, source } }, { root, commit, helm }, options);

    /** The plugin could not be sent several repositories, but a native source is diagnosed all the same. */
    async function entryWithLoans(): Promise<ReturnType<typeof applicationSource>> {
      let text = JSON.stringify(source);
      for (const lender of others) {
        const place = `${home === source ? '' : `$${home.ref}`}/${basename((await checkoutOf(lender)).root)}/`;
        text = text.replaceAll(`"$${lender.ref}/`, () => `"${place}`);
      }
      return applicationSource(application, JSON.parse(text), root);
    }
  }

  /** A copy of a checkout, with others as folders in it. */
  function joined(root: string, others: readonly Checkout[]): string {
    const copy = join(folder, digest([root, ...others.map((other) => other.root)]));
    if (existsSync(copy)) return copy;
    const options = { recursive: true, verbatimSymlinks: true, filter: (path: string) => basename(path) !== '.git' };
    cpSync(root, copy, options);
    for (const other of others) cpSync(other.root, join(copy, basename(other.root)), options);
    return copy;
  }

  return async (application, options) => {
    const rendered = sourcesOf(application.spec).filter((source) => isRendered(source, application.spec));
    if (rendered.length === 0) throw new UnflapError('invalid-manifest', 'no source has a path or a chart');
    const inputs: Input[] = [];
    for (const source of rendered) inputs.push(await inputOf(application, source, options));
    return inputs;
  };
}
