import { rmSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { argoCdHas } from '../../argocd/releases.ts';
import { appVariables } from '../../argocd/variables.ts';
import { repeatedReader } from '../../manifest/read.ts';
import type { Fields } from '../../manifest/value.ts';
import { once } from '../../support/cached.ts';
import { UnflapError } from '../../support/errors.ts';
import { readText, statOf } from '../../support/files.ts';
import { isGlob } from '../../support/glob.ts';
import { noteRevision, noteUnrepeatable } from '../../support/outside-inputs.ts';
import { shownPath } from '../../support/paths.ts';
import { capabilitiesOf } from '../capabilities.ts';
import { matchGlob } from '../glob-files.ts';
import { findKustomization, refuseEmpty } from '../kind.ts';
import { environmentMatching, flags, networkEnvironment } from '../program.ts';
import { loadRemotes } from '../remotes.ts';
import type { Renderer } from '../renderer.ts';
import { confine, namedDirectory } from '../repository.ts';
import type { Source } from '../source.ts';
import { defaultNamespace } from '../switches.ts';
import type { Workspace } from '../workspace.ts';
import type { PulledChart } from './charts.ts';
import { editKustomization } from './edits.ts';
import { mirror } from './mirror.ts';
import { References } from './references.ts';

/** The scratch folder that holds the copy, under its full absolute path. */
const COPY = 'copy';
const FOR_GIT = /^(?:HOME$|SSH_AUTH_SOCK|SOCKS5_|GIT_(?:SSH|SSL|ASKPASS|CONFIG)|ARGOCD_(?:GIT_|ASK_PASS|BINARY_NAME))/;

/** The charts of one kustomization keep their generated values together, whichever they are. */
const RELEASE = { chart: 'kustomization', name: 'kustomization' };

export async function kustomizeRenderer(source: Source, workspace: Workspace): Promise<Renderer> {
  const path = findKustomization(source.directory);
  if (!path) throw new UnflapError('parameter', `there is no kustomization.yaml in "${shownPath(source.directory)}"`);
  const { directory, repository, app } = source;
  const options = { ...source.options.kustomize, components: componentsOf(source) };
  const buildOptions = process.env.UNFLAP_KUSTOMIZE_BUILD_OPTIONS?.split(/\s+/).filter(Boolean) ?? [];
  const has = (option: RegExp): boolean => buildOptions.some((given) => option.test(given));
  const allowed = { helm: has(/^--enable[-_]helm/), anyFile: has(/none$/i) };

  const references = new References(repository, await loadRemotes(app.project), allowed);
  references.followFolder(directory);
  references.follow(options as Fields, { folder: directory, file: 'parameter "kustomize"' });
  const pulled: PulledChart[] = [];
  for (const use of references.charts) {
    const { prepareChart } = await import('./charts.ts');
    pulled.push(...(await prepareChart(use, references, source, workspace)));
  }

  // A plugin can read anything, a chart can generate values, and before version 5 an env file can name a variable.
  if (has(/^--enable[-_](?!helm|managedby)/) || references.charts.length > 0) noteUnrepeatable();
  if (options.version) noteRevision();

  const program = options.version ? `kustomize-${options.version}` : 'kustomize';
  const env = environment(source, references.hasRemotes);
  const kustomize = (args: string[], cwd = directory): Promise<string> =>
    workspace.run(program, args, { cwd, env }).catch((error) => {
      if (!(error instanceof UnflapError) || error.code !== 'renderer') throw error;
      throw new UnflapError(error.code, error.reason.replaceAll(workspace.path(COPY), ''));
    });

  let folder = directory;
  if (source.options.kustomize || pulled.length > 0) {
    const copy = copyForEditing(path, references, pulled, workspace);
    folder = dirname(copy);
    await editKustomization(copy, options, app, (args) => kustomize(args, folder));
  }
  const build = (...more: string[]): Promise<string> =>
    kustomize(['build', folder, ...buildOptions, ...(allowed.helm ? helmArguments(source) : []), ...more]);
  const relaying = once(async () => {
    const helm = /--helm[-_]command[= ](\S+)/.exec(buildOptions.join(' '))?.[1] ?? 'helm';
    return (await import('./helm-relay.ts')).helmRelay(helm, workspace);
  });
  const read = repeatedReader('the output of kustomize');
  const origin = { file: shownPath(path) };
  // A remote base may have charts too.
  const hasCharts = allowed.helm && (references.charts.length > 0 || references.hasRemotes);

  return {
    release: hasCharts ? { ...RELEASE, namespace: app.namespace || defaultNamespace() } : undefined,
    async render(answerer) {
      const output = await (answerer
        ? (await relaying())(answerer, (helm) => build(`--helm-command=${helm}`))
        : build());
      return refuseEmpty(
        read(output).map(({ object }) => ({ object, origin })),
        source,
      );
    },
  };
}

/** Returns the path of the kustomization file's copy. */
function copyForEditing(
  path: string,
  { repository, folders }: References,
  pulled: readonly PulledChart[],
  workspace: Workspace,
): string {
  mirror(repository.root, [...folders, ...pulled.map(({ folder }) => folder)], workspace.path(COPY));
  for (const { folder, files } of pulled) {
    for (const { name, content } of files) workspace.write(join(COPY, folder, name), content);
  }
  // If the copy were a symbolic link, the edits would change the user's file.
  rmSync(workspace.path(COPY, path));
  return workspace.write(join(COPY, path), readText(path));
}

function componentsOf(source: Source): string[] {
  const { directory, repository, options } = source;
  const { components = [], ignoreMissingComponents } = options.kustomize ?? {};
  return components.flatMap((entry) => {
    const [path, what] = [resolve(directory, entry), `component ${JSON.stringify(entry)}`];
    if (ignoreMissingComponents) {
      return statOf(confine(repository, resolve(namedDirectory(source), entry), what)) ? [entry] : [];
    }
    const matches = isGlob(entry) ? matchGlob(repository, path, what) : [];
    return matches.length > 0 ? matches.map((match) => relative(directory, match)) : [entry];
  });
}

function helmArguments(source: Source): string[] {
  if (!argoCdHas('kustomizeCapabilities')) return [];
  const { kubeVersion, apiVersions } = capabilitiesOf(source, source.options.kustomize ?? {});
  return [
    ...flags({ 'helm-kube-version': kubeVersion }),
    ...apiVersions.map((version) => `--helm-api-versions=${version}`),
  ];
}

/** Git's settings and the credentials of `provideGitCreds` are passed on only where a base is remote. */
function environment({ app }: Source, hasRemotes: boolean): NodeJS.ProcessEnv {
  const chosen = process.env.UNFLAP_KUSTOMIZE_ENV?.split(/[\s,]+/).filter(Boolean) ?? [];
  return {
    ...appVariables(app),
    ...networkEnvironment(),
    HELM_NAMESPACE: defaultNamespace(),
    ...(hasRemotes && environmentMatching(FOR_GIT)),
    ...Object.fromEntries(chosen.map((name) => [name, process.env[name]])),
    // It holds for the bases and submodules of a remote base too.
    GIT_ALLOW_PROTOCOL: 'https:http:ssh',
    GIT_TERMINAL_PROMPT: '0',
  };
}
