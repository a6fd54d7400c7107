import { basename, dirname, join, parse, relative, resolve } from 'node:path';
import type { SourceOptions } from '../argocd/source-options.ts';
import type { AppContext } from '../argocd/variables.ts';
import type { AppDirectory } from '../config/layers.ts';
import { DEFAULT_KUBE_VERSION } from '../schema/versions.ts';
import { confine } from '../sources/repository.ts';
import type { Source } from '../sources/source.ts';
import { UnflapError } from '../support/errors.ts';
import { statOf } from '../support/files.ts';
import { findCheckout, realPath } from '../support/paths.ts';
import type { PipelineOptions } from './options.ts';

/** A folder outside any Git checkout may read the whole file system. */
export function localDirectory(folder: string, { repo }: PipelineOptions): AppDirectory {
  const directory = realPath(resolve(folder));
  const root = realPath(resolve(repo ?? findCheckout(directory) ?? parse(directory).root));
  return { directory, repository: { root } };
}

/** A folder, or one Jsonnet file. */
export function pathSource(path: string, options: PipelineOptions): Source {
  const isFolder = statOf(path)?.isDirectory();
  const { directory, repository } = localDirectory(isFolder ? path : dirname(path), options);
  const sourceOptions = isFolder ? {} : { directory: { include: basename(path).replace(/\W/g, '\\$&') } };
  return localSource(repository.root, { path: relative(repository.root, directory) }, sourceOptions, options);
}

/** A source in a local checkout. The caller's options win over what the Application says. */
export function localSource(
  root: string,
  app: Partial<AppContext> & { path: string },
  sourceOptions: SourceOptions,
  options: PipelineOptions = {},
): Source {
  const { name, namespace, kubeVersion = DEFAULT_KUBE_VERSION, apiVersions = [] } = options;
  const directory = confine({ root }, join(root, app.path), `the path "${app.path}"`);
  if (!statOf(directory)?.isDirectory()) {
    throw new UnflapError('usage', `there is no folder "${app.path}" in ${root}; name the checkout with --repo`);
  }
  const commandLine = { values: options.valueFiles ?? [], set: options.set ?? [] };
  return {
    directory,
    repository: { root, reached: new Set() },
    options: { ...sourceOptions, commandLine, allowEmpty: sourceOptions.allowEmpty || options.allowEmpty },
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
