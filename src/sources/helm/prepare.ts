import { join } from 'node:path';
import { argoCdHas } from '../../argocd/releases.ts';
import { substitute } from '../../argocd/variables.ts';
import { repeatedReader } from '../../manifest/read.ts';
import type { Manifest } from '../../manifest/value.ts';
import { once } from '../../support/cached.ts';
import { UnflapError } from '../../support/errors.ts';
import { shownPath } from '../../support/paths.ts';
import { capabilitiesOf } from '../capabilities.ts';
import type { RunHelm } from '../intercept/template.ts';
import { refuseEmpty } from '../kind.ts';
import { flags, networkEnvironment } from '../program.ts';
import type { HelmInputs, Renderer } from '../renderer.ts';
import type { Source } from '../source.ts';
import { defaultNamespace } from '../switches.ts';
import type { Workspace } from '../workspace.ts';
import { type Chart, loadChart } from './chart.ts';
import type { NamedFile } from './chart-files.ts';
import { readFileParameters, readValues } from './values.ts';
import { checkSchemaReferences } from './values-schema.ts';

/** Prepares a chart for rendering. This runs Helm only to pull a chart that is not cached. */
export async function helmRenderer(source: Source, workspace: Workspace): Promise<Renderer> {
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
  const capabilityFlags = [
    ...flags({ 'kube-version': kubeVersion }),
    ...apiVersions.map((version) => `--api-versions=${version}`),
  ];
  const inputs: HelmInputs = {
    files: chart.files,
    values: [...values, ...fileParameters].map(({ content }) => content),
    options: [...options, ...fileParameters.map(({ name }) => `--set-file=${name}`)],
    target: [...flags({ 'name-template': releaseName, namespace }), ...capabilityFlags],
  };

  const commonArguments = once(async () => {
    if (!helm.skipSchemaValidation) await checkSchemaReferences(chart.files, source);
    return [
      ...inputs.target,
      ...options,
      ...values.map(({ content }, index) => `--values=${workspace.write(`values/${index}`, content)}`),
      ...fileParameters.map(
        ({ name, content }, index) => `--set-file=${name}=${workspace.write(`files/${index}`, content)}`,
      ),
    ];
  });
  const place = once(chart.place);
  const run: RunHelm = async (args, copy) => {
    const command = ['template', copy ?? place(), ...(await commonArguments()), ...args];
    // Collecting garbage less often saves a sixth of Helm's time, for about 30 MB.
    const settings = { cwd: source.directory, env: { ...networkEnvironment(), GOGC: '300' } };
    return workspace.run('helm', command, settings).catch((error) => {
      throw withValueFileNames(error, values);
    });
  };
  const intercepting = once(async () => {
    const { interceptor } = await import('../intercept/template.ts');
    return interceptor(
      { program: 'helm', files: chart.files, values: [...inputs.values, ...options], capabilityFlags },
      workspace,
    );
  });
  const read = repeatedReader('the output of helm');

  return {
    release: { chart: chart.name, name: releaseName, namespace },
    inputs: () => inputs,
    async render(answerer) {
      const output = await (answerer ? (await intercepting())(run, answerer) : run([]));
      return refuseEmpty(withOrigins(read(output), chart, source), source);
    },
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

/** Helm's errors name the scratch copies of value files. This puts the original names back. */
function withValueFileNames(error: unknown, values: readonly NamedFile[]): unknown {
  if (!(error instanceof UnflapError) || error.location) return error;
  const reason = error.reason.replace(
    /\S*\/unflap-render-\w+\/values\/(\d+)/g,
    (path, index) => values[index]?.name ?? path,
  );
  return new UnflapError(error.code, reason);
}

/** Helm reports a template as CHART/templates/FILE. This replaces that with the file's path in the source. */
function withOrigins(manifests: readonly Manifest[], chart: Chart, { directory }: Source): Manifest[] {
  const names = new Set(chart.files.map(({ name }) => name));
  return manifests.map(({ object, origin }) => {
    const name = origin.file.slice(chart.name.length + 1);
    return { object, origin: names.has(name) ? { file: shownPath(join(directory, name)) } : origin };
  });
}
