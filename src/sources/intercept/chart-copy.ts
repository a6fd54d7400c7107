import { randomUUID } from 'node:crypto';
import { cachedIn } from '../../support/cached.ts';
import { type NamedFile, unappliedRules } from '../helm/chart-files.ts';
import { unpackChart } from '../helm/unpack.ts';
import type { Workspace } from '../workspace.ts';
import type { Site } from './call.ts';
import { rewriteTemplate } from './rewrite.ts';
import { INTERCEPTED, wrapperTemplates } from './wrappers.ts';

/** A scratch copy of a chart, in which each call that can vary asks the endpoint for its result. */
export interface ChartCopy {
  readonly path: string;
  /** By the numbers that the calls give. */
  readonly sites: readonly Site[];
  /** Rewrites the text that a `tpl` at this site is about to run. */
  rewrite(text: string, site: Site): string;
}

const TEMPLATE_FILE = /^(?:charts\/[^/]+\/)*templates\//;
const CRDS_AND_DOCUMENTS = /^(?:charts\/[^/]+\/)*(?:crds\/|(?:README|CHANGELOG)[^/]*$)/;
const NAME = new RegExp(`(?<![\\w.$])${INTERCEPTED}\\b`, 'g');

/** Undefined for a chart in which nothing can vary. `values` are the texts that it is given besides its files. */
export async function copyChart(
  packed: readonly NamedFile[],
  values: readonly (string | Buffer)[],
  workspace: Workspace,
): Promise<ChartCopy | undefined> {
  const files = await unpackChart(packed);
  const sites: Site[] = [];
  const register = (site: Site): number => sites.push(site) - 1;
  const rewritten = files.map(({ name, content }) => {
    if (name === '.helmignore') return { name, content: unappliedRules(content) };
    if (!TEMPLATE_FILE.test(name)) return { name, content };
    // Latin-1 gives every byte back as it was. A packed dependency's folder has its version in its name.
    const text = rewriteTemplate(content.toString('latin1'), name.replace(/-v?\d[^/]*\.tgz-unpacked/g, ''), register);
    return { name, content: Buffer.from(text, 'latin1') };
  });

  const isTpl = ({ id }: Site): boolean => / tpl \d+$/.test(id);
  const others = files.filter(({ name }) => !CRDS_AND_DOCUMENTS.test(name)).map(({ content }) => content);
  if (sites.every(isTpl) && !(sites.length > 0 && [...others, ...values].some(mayHoldCall))) return undefined;

  const folder = `chart-${randomUUID()}`;
  for (const { name, content } of rewritten) workspace.write(`${folder}/${name}`, content);
  workspace.write(`${folder}/templates/_unflap-calls.tpl`, wrapperTemplates());
  const rewriterAt = cachedIn(new Map(), (caller: Site) =>
    cachedIn(new Map(), (text: string) =>
      rewriteTemplate(text, caller.id, (site) => register({ ...site, file: caller.file, line: caller.line })),
    ),
  );
  return { path: workspace.path(folder), sites, rewrite: (text, site) => rewriterAt(site)(text) };
}

/** Whether `tpl` could find a call in it. YAML's escapes would mislead the lexer, so this looks only at braces. */
function mayHoldCall(content: string | Buffer): boolean {
  if (!content.includes('{{')) return false;
  const text = content.toString('latin1');
  return text
    .split('{{')
    .slice(1)
    .some((piece) => !/^-?\s*\/\*/.test(piece) && piece.slice(0, piece.lastIndexOf('}}') + 1).search(NAME) !== -1);
}
