import { cpSync, lstatSync, mkdtempSync, readlinkSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import type { PluginSettings } from '../argocd/parameters.ts';
import { helmFiles } from '../argocd/plugin-source.ts';
import { IN_CHART } from '../argocd/source-options.ts';
import { readLayers } from '../config/layers.ts';
import type { Fields } from '../manifest/value.ts';
import { manifestFiles } from '../sources/directory.ts';
import { dependenciesIn, readYamlFile } from '../sources/helm/chart.ts';
import { readChartFolder } from '../sources/helm/chart-files.ts';
import { prepareJsonnet } from '../sources/jsonnet.ts';
import { kindOf } from '../sources/kind.ts';
import { stringsAt } from '../sources/kustomize/fields.ts';
import { References } from '../sources/kustomize/references.ts';
import type { Remotes } from '../sources/remotes.ts';
import { confine, resolveInRepository } from '../sources/repository.ts';
import type { Source } from '../sources/source.ts';
import { attempt } from '../support/attempt.ts';
import { cachedIn } from '../support/cached.ts';
import { UnflapError } from '../support/errors.ts';
import { listFolder, statOf } from '../support/files.ts';
import { isInside, realPath } from '../support/paths.ts';

/** Allows every URL: only local files matter here, and nothing is fetched. */
const ANY_URL: Remotes = { hasAllowList: true, check() {}, credentialFor: () => undefined, urlOf: () => undefined };

/**
 * Checks whether one folder of the checkout holds all that a source reads. It runs the sidecar's checks on a copy
 * under another name, because in the sidecar a path such as `../shop/values.yaml` cannot lead back into the folder.
 */
export class FolderChecker {
  readonly root: string;
  #scratch: string | undefined;
  readonly #copyOf = cachedIn(new Map<string, string | undefined>(), (folder) => attempt(() => this.#copy(folder)));

  constructor(root: string) {
    this.root = root;
  }

  /** `path` is the source's, and lies in `folder`. False too where the source cannot be read at all. */
  async suffices(folder: string, path: string, { options, config }: PluginSettings): Promise<boolean> {
    const original = resolve(this.root, path);
    // Git holds no empty folder, and Argo CD follows no link to find the folder to send.
    const isPlain =
      statOf(original)?.isDirectory() && realPath(original) === original && listFolder(original).length > 0;
    const root = isPlain ? this.#copyOf(folder) : undefined;
    if (!root) return false;
    const app = { name: '', namespace: '', project: '', revision: '', repoURL: '', path, targetRevision: '' };
    const place = { directory: join(root, relative(folder, path)), repository: { root, part: folder } };
    try {
      const layers = await readLayers({
        apps: [place],
        parameter: config,
        defaultsFile: undefined,
        configFile: undefined,
      });
      for (const crds of layers.flatMap(({ crdPaths }) => crdPaths)) confine(place.repository, crds.path, crds.name);
      checkFiles({ ...place, options, app, kubeVersion: undefined, apiVersions: [] });
      return true;
    } catch (error) {
      if (error instanceof UnflapError) return false;
      throw error;
    }
  }

  canSend(folder: string): boolean {
    return this.#copyOf(folder) !== undefined;
  }

  close(): void {
    if (this.#scratch) rmSync(this.#scratch, { recursive: true, force: true });
  }

  /** Argo CD refuses to unpack a link that leads outside, whether the source reads it or not. */
  #copy(folder: string): string | undefined {
    this.#scratch ??= realPath(mkdtempSync(join(tmpdir(), 'unflap-migrate-')));
    const copy = join(mkdtempSync(join(this.#scratch, 'part-')), '_copy');
    let linksStayInside = true;
    const filter = (from: string, to: string): boolean => {
      if (lstatSync(from).isSymbolicLink())
        linksStayInside &&= isInside(copy, resolve(dirname(to), readlinkSync(from)));
      return linksStayInside;
    };
    cpSync(join(this.root, folder), copy, { recursive: true, verbatimSymlinks: true, filter });
    return linksStayInside ? copy : undefined;
  }
}

function checkFiles(source: Source): void {
  const kind = kindOf(source);
  if (kind === 'helm') checkChart(source);
  else if (kind === 'kustomize') checkKustomization(source);
  else for (const file of manifestFiles(source)) if (file.endsWith('.jsonnet')) prepareJsonnet(file, source);
}

/** Treats a glob, a variable or a placeholder as a plain file or folder name. */
function checkChart(source: Source): void {
  const { directory, repository, options } = source;
  for (const { name } of helmFiles(options.helm as Fields)) {
    if (!name.startsWith(IN_CHART)) resolveInRepository(source, name, 'value file');
  }
  const files = options.chart ? [] : readChartFolder(repository, directory);
  const dependencies = dependenciesIn(readYamlFile(files, 'requirements.yaml') ?? readYamlFile(files, 'Chart.yaml'));
  for (const { name, repository: url } of dependencies) {
    if (url.startsWith('file://')) confine(repository, resolve(directory, url.slice('file://'.length)), name);
  }
}

function checkKustomization({ directory, repository, options }: Source): void {
  const references = new References(repository, ANY_URL, { helm: true, anyFile: true });
  references.followFolder(directory);
  references.follow((options.kustomize ?? {}) as Fields, { folder: directory, file: 'parameter "kustomize"' });
  for (const { chart, globals, place } of references.charts) {
    const entries = [...stringsAt(globals, 'chartHome'), ...stringsAt(chart, 'valuesFile', 'additionalValuesFiles')];
    for (const entry of entries) references.checkFile(entry, place);
  }
}
