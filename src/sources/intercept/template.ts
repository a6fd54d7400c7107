import { randomUUID } from 'node:crypto';
import { relative } from 'node:path';
import { readDocuments } from '../../manifest/documents.ts';
import { valueAt } from '../../manifest/path.ts';
import type { Value } from '../../manifest/value.ts';
import { cachedIn, once } from '../../support/cached.ts';
import { readText } from '../../support/files.ts';
import { checkInputSize } from '../../support/text.ts';
import type { NamedFile } from '../helm/chart-files.ts';
import type { Workspace } from '../workspace.ts';
import { type Answerer, type Result, VARYING_FUNCTIONS } from './call.ts';
import { type ChartCopy, copyChart } from './chart-copy.ts';
import { discovery, helmCapabilities } from './discovery.ts';
import { type Handler, withEndpoint } from './endpoint.ts';
import { QUESTION_API } from './wrappers.ts';

const HOOK = 'helm.sh/hook';

/** One chart, and the way to run `helm template` on it. */
export interface HelmCommand {
  readonly program: string;
  readonly files: readonly NamedFile[];
  readonly values: readonly (string | Buffer)[];
  /** Its `--kube-version` and `--api-versions`. */
  readonly capabilityFlags: readonly string[];
}

/** Runs Helm with more arguments, on the chart or on a copy of it. */
export type RunHelm = (args: readonly string[], copy?: string) => Promise<string>;

interface Question {
  readonly site?: number;
  readonly call?: string;
  readonly item?: string;
  readonly step?: string;
  readonly args?: Value[];
  readonly made?: Result;
  readonly template?: string;
}

/** Gives what `helm template` prints when the answerer decides the calls that can vary. It can run several at once. */
export function interceptor(
  { program, files, values, capabilityFlags }: HelmCommand,
  workspace: Workspace,
): (run: RunHelm, answerer: Answerer) => Promise<string> {
  const copying = once(() => copyChart(files, values, workspace));
  const describe = discovery(once(() => helmCapabilities(program, capabilityFlags, workspace)));

  return async (run, answerer) => {
    const copy = await copying();
    if (!copy) return run([]);
    const handle: Handler = async (path, request) => {
      if (path === `/apis/${QUESTION_API}`) return { body: { resources: [{ name: 'questions', kind: 'Question' }] } };
      const [, question] = path.split(`/apis/${QUESTION_API}/questions/`);
      if (!question) return describe(path, request);
      const reply = await replyTo(
        JSON.parse(Buffer.from(decodeURIComponent(question), 'base64').toString()),
        copy,
        answerer,
      );
      return { body: { apiVersion: QUESTION_API, kind: 'Question', ...reply } };
    };
    return withEndpoint(handle, async (server) => {
      const folder = `run-${randomUUID()}`;
      const kubeconfig = workspace.write(`${folder}/kubeconfig`, kubeconfigFor(server));
      // Helm 4 checks what it prints against the server, which knows no kind, but not what it writes to a folder.
      const output = workspace.path(folder, 'output', 'chart');
      const flags = ['--dry-run=server', `--kubeconfig=${kubeconfig}`, `--output-dir=${output}`];
      return joinWritten(await run([...flags, '--disable-openapi-validation'], copy.path), output);
    });
  };
}

async function replyTo(question: Question, copy: ChartCopy, answerer: Answerer): Promise<object> {
  const { call, item = '', step, args = [], made, template } = question;
  const site = copy.sites[Number(question.site)];
  const name = VARYING_FUNCTIONS.find((known) => known === call);
  if (made) answerer.record(made);
  if (!site) return {};
  if (template !== undefined) return { text: copy.rewrite(template, site) };
  if (call === 'keys') return { isReversed: !/\bsortAlpha\b/.test(site.source) && (await answerer.reversesKeys()) };
  if (name) return { result: await answerer.answer({ site, name, args, item, step: step ? Number(step) : undefined }) };
  const [, kind = '', namespace = '', object = ''] = args.map(String);
  return { found: answerer.lookUp({ site, kind, namespace, name: object }) ?? {} };
}

function kubeconfigFor(server: string): string {
  return JSON.stringify({
    'current-context': 'unflap',
    contexts: [{ name: 'unflap', context: { cluster: 'unflap' } }],
    clusters: [{ name: 'unflap', cluster: { server } }],
  });
}

/** Helm appends each document to the file of its template, and names the file. That gives their order back. */
function joinWritten(log: string, folder: string): string {
  let size = 0;
  const documentsIn = cachedIn(new Map(), (path: string): string[] => {
    const text = readText(path, 'the output of helm');
    size += text.length;
    checkInputSize(size, 'the output of helm');
    const header = `---\n# Source: ${relative(folder, path)}\n`;
    return text.split(header).flatMap((document, index) => (index === 0 && !document ? [] : header + document));
  });
  const paths = log.split('\n').flatMap((line) => (line.startsWith('wrote ') ? line.slice('wrote '.length) : []));
  const last = new Map(paths.map((path, index) => [path, index]));
  const documents = paths.map((path, index) =>
    documentsIn(path)
      .splice(0, last.get(path) === index ? Infinity : 1)
      .join(''),
  );
  // Helm trims the end of what it prints before the hooks.
  const end = documents.findLastIndex((document) => !isHook(document));
  return documents.map((document, index) => (index === end ? `${document.trimEnd()}\n` : document)).join('');
}

function isHook(text: string): boolean {
  const documents = text.includes(HOOK) ? readDocuments(text, 'the output of helm') : [];
  return documents.some(({ value }) => valueAt(value, ['metadata', 'annotations', HOOK]) !== undefined);
}
