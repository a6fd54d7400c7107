import { join } from 'node:path';
import { argoCdHas } from '../../argocd/releases.ts';
import { substitute } from '../../argocd/variables.ts';
import { readManifests } from '../../manifest/read.ts';
import type { Manifest } from '../../manifest/value.ts';
import { UnflapError } from '../../support/errors.ts';
import { shownPath } from '../../support/paths.ts';
import { type Capabilities, capabilitiesOf } from '../capabilities.ts';
import { refuseEmpty } from '../kind.ts';
import { flags, networkEnvironment } from '../program.ts';
import type { Source } from '../source.ts';
import { defaultNamespace } from '../switches.ts';
import { type Workspace, withWorkspace } from '../workspace.ts';
import { type Chart, loadChart } from './chart.ts';
import type { NamedFile } from './chart-files.ts';
import { readFileParameters, readValues } from './values.ts';
import { checkSchemaReferences } from './values-schema.ts';

/** What shapes a render besides its release, namespace and cluster. No path of this machine is in it. */
export interface HelmInputs {
  /** By their paths in the chart. Archives stay packed, and a pulled chart is the one file `chart.tgz`. */
  readonly files: ReadonlyMap<string, Buffer>;
  /** The contents of the value files, the inline values and the file parameters, in order. */
  readonly values: readonly Buffer[];
  readonly options: readonly string[];
}

/** A chart with its dependencies, values and options at hand. */
export interface HelmRender extends Capabilities {
  readonly chartName: string;
  readonly releaseName: string;
  readonly namespace: string;
  readonly workspace: Workspace;
  inputs(): HelmInputs;
  /** What `helm template` prints. It can run several times, and at once. `chart` is the path of a stand-in. */
  template(extra?: { args?: readonly string[]; chart?: string }): Promise<string>;
  read(output: string): Manifest[];
}

/** Until `template` is called, Helm runs only to pull a chart that the cache cannot give. */
export function withHelm<T>(source: Source, use: (helm: HelmRender) => Promise<T>): Promise<T> {
  return withWorkspace(async (workspace) => use(await prepare(source, workspace)));
}

async function prepare(source: Source, workspace: Workspace): Promise<HelmRender> {
  const { helm = {} } = source.options;
  const releaseName = helm.releaseName || source.app.name.replace(/^[^_]*_/, '') || 'release-name';
  // Helm would run it as a template, one that can read the environment.
  if (releaseName.includes('{{')) throw new UnflapError('parameter', 'a release name cannot be a template');
  const namespace = helm.namespace || source.app.namespace || defaultNamespace();
  const { kubeVersion, apiVersions } = capabilitiesOf(source, helm);
  const chart = await loadChart(source, workspace);
  const values = await readValues({ source, chart, workspace });
  const fileParameters = await readFileParameters({ source, chart, workspace });
  const options = optionArguments(source);

  async function setUp(): Promise<string[]> {
    if (!helm.skipSchemaValidation) await checkSchemaReferences(chart.files, source);
    return [
      ...flags({ 'name-template': releaseName, namespace, 'kube-version': kubeVersion }),
      ...options,
      ...values.map(({ content }, index) => `--values=${workspace.write(`values/${index}`, content)}`),
      ...fileParameters.map(
        ({ name, content }, index) => `--set-file=${name}=${workspace.write(`files/${index}`, content)}`,
      ),
      ...apiVersions.map((version) => `--api-versions=${version}`),
    ];
  }
  let common: Promise<string[]> | undefined;
  let place: string | undefined;

  return {
    chartName: chart.name,
    releaseName,
    namespace,
    kubeVersion,
    apiVersions,
    workspace,
    inputs: () => ({
      files: new Map(chart.files.map(({ name, content }) => [name, content])),
      values: [...values, ...fileParameters].map(({ content }) => content),
      options: [...options, ...fileParameters.map(({ name }) => `--set-file=${name}`)],
    }),
    async template({ args = [], chart: standIn } = {}) {
      common ??= setUp();
      const given = await common;
      place ??= chart.place();
      const command = ['template', standIn ?? place, ...given, ...args];
      // Collecting garbage less often saves a sixth of Helm's time, for about 30 MB.
      const settings = { cwd: source.directory, env: { ...networkEnvironment(), GOGC: '300' } };
      return workspace.run('helm', command, settings).catch((error) => {
        throw withValueFileNames(error, values);
      });
    },
    read: (output) => refuseEmpty(withOrigins(readManifests(output, 'the output of helm'), chart, source), source),
  };
}

function optionArguments({ options: { helm = {}, commandLine }, app }: Source): string[] {
  const comma = argoCdHas('everyCommaEscaped') ? /(?<!\\)(),/g : /([^\\]),/gu;
  const parameters = (helm.parameters ?? []).map(({ name, value = '', forceString }) => {
    const text = substitute(value, app);
    const isList = text.startsWith('{') && text.endsWith('}');
    return `--set${forceString ? '-string' : ''}=${name}=${isList ? text : text.replace(comma, '$1\\,')}`;
  });
  return [
    ...parameters,
    ...(commandLine?.set ?? []).map((assignments) => `--set=${assignments}`),
    ...flags({
      'include-crds': !helm.skipCrds,
      'skip-schema-validation': helm.skipSchemaValidation,
      'skip-tests': helm.skipTests,
    }),
  ];
}

/** Helm knows a value file only by its scratch copy. */
function withValueFileNames(error: unknown, values: readonly NamedFile[]): unknown {
  if (!(error instanceof UnflapError) || error.location) return error;
  const reason = error.reason.replace(
    /\S*\/unflap-render-\w+\/values\/(\d+)/g,
    (path, index) => values[index]?.name ?? path,
  );
  return new UnflapError(error.code, reason);
}

/** Helm names a template from its chart's name. Where that is a file of the source, the origin becomes its path. */
function withOrigins(manifests: readonly Manifest[], chart: Chart, { directory }: Source): Manifest[] {
  const names = new Set(chart.files.map(({ name }) => name));
  return manifests.map(({ object, origin }) => {
    const name = origin.file.slice(chart.name.length + 1);
    return { object, origin: names.has(name) ? { file: shownPath(join(directory, name)) } : origin };
  });
}
