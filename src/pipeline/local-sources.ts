import { basename, dirname, join, parse, relative, resolve } from 'node:path';
import type { SourceOptions } from '../argocd/source-options.ts';
import type { AppContext } from '../argocd/variables.ts';
import { type InputFlags, targetOf } from '../cli/input.ts';
import { DEFAULT_KUBE_VERSION } from '../schema/versions.ts';
import { confine } from '../sources/repository.ts';
import type { Source } from '../sources/source.ts';
import { UnflapError } from '../support/errors.ts';
import { statOf } from '../support/files.ts';
import { findCheckout, realPath } from '../support/paths.ts';

/** A folder, or one Jsonnet file. Outside a Git checkout no repository confines it. */
export function pathSource(path: string, flags: InputFlags): Source {
  const isFolder = statOf(path)?.isDirectory();
  const directory = realPath(resolve(isFolder ? path : dirname(path)));
  const root = realPath(resolve(flags.repo ?? findCheckout(directory) ?? parse(directory).root));
  const options = isFolder ? {} : { directory: { include: basename(path).replace(/\W/g, '\\$&') } };
  return localSource(root, { path: relative(root, directory) }, options, flags);
}

/** A source in a local checkout. The flags win over what the Application says. */
export function localSource(
  root: string,
  app: Partial<AppContext> & { path: string },
  options: SourceOptions,
  flags: InputFlags = {},
): Source {
  const { name, namespace, kubeVersion = DEFAULT_KUBE_VERSION, apiVersions } = targetOf(flags);
  const directory = confine({ root }, join(root, app.path), `the path "${app.path}"`);
  if (!statOf(directory)?.isDirectory()) {
    throw new UnflapError('usage', `there is no folder "${app.path}" in ${root}; name the checkout with --repo`);
  }
  const commandLine = { values: flags.values ?? [], set: flags.set ?? [] };
  return {
    directory,
    repository: { root, reached: new Set() },
    options: { ...options, commandLine, allowEmpty: options.allowEmpty || flags['allow-empty'] },
    app: {
      name: name ?? app.name ?? '',
      namespace: namespace ?? app.namespace ?? '',
      project: app.project ?? 'default',
      revision: app.revision ?? '',
      repoURL: app.repoURL ?? '',
      path: app.path,
      targetRevision: app.targetRevision ?? '',
    },
    kubeVersion,
    apiVersions,
  };
}
