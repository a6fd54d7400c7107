import { resolve } from 'node:path';
import { readDocuments } from '../../manifest/documents.ts';
import { isFields, type Value } from '../../manifest/value.ts';
import { UnflapError } from '../../support/errors.ts';
import { readText, statOf } from '../../support/files.ts';
import { shownPath } from '../../support/paths.ts';
import { shownUrl } from '../../support/url.ts';
import { findKustomization } from '../kind.ts';
import type { Remotes } from '../remotes.ts';
import { confine, outside, type Repository } from '../repository.ts';
import { stringsAt, valuesAt } from './fields.ts';

/** The administrator's build options that lift one of Kustomize's own restrictions. */
interface AllowedByBuildOptions {
  readonly helm: boolean;
  readonly anyFile: boolean;
}

/** Where a reference is written. Paths start from `folder`, that of the kustomization. */
export interface Place {
  readonly folder: string;
  readonly file: string;
}

/** An entry of `helmCharts` with its `helmGlobals`. A generator's configuration is both in one. */
export interface ChartUse {
  readonly chart: Value;
  readonly globals: Value;
  readonly place: Place;
}

const BASES = ['resources', 'bases', 'components'];
const PLUGINS = ['generators', 'transformers', 'validators'];
const FILES = ['crds', 'configurations', 'openapi.path', 'patches.path', 'patchesJson6902.path', 'replacements.path'];
const PLUGIN_FILES = ['path', 'targetFilePath', 'replacements.path'];
const GIT_OR_HTTP = /^(?:(?:https?|ssh|file):|[a-z][a-z\d-]*@|github\.com[/:])/i;

/**
 * Follows all that a kustomization refers to, before Kustomize does. Kustomize keeps a file within its
 * kustomization's folder, but lets a base be any folder on the machine or any URL.
 */
export class References {
  /** The folders of the kustomizations that were reached. */
  readonly folders = new Set<string>();
  readonly charts: ChartUse[] = [];
  /** Bases that are not there, and so could not be followed. */
  readonly missing: string[] = [];
  hasRemotes = false;
  readonly #seen = new Set<string>();

  constructor(
    readonly repository: Repository,
    private readonly remotes: Remotes,
    private readonly allowed: AllowedByBuildOptions,
  ) {}

  /** `holdsPlugins`: its output configures generators or transformers. */
  followFolder(folder: string, holdsPlugins = false): void {
    const path = findKustomization(folder);
    if (!path || this.#seen.has(`${holdsPlugins} ${folder}`)) return;
    this.#seen.add(`${holdsPlugins} ${folder}`);
    this.folders.add(folder);
    const file = shownPath(path);
    const text = readText(confine(this.repository, path, `the target of the link "${file}"`), file);
    for (const { value } of readDocuments(text, file)) this.follow(value, { folder, file }, holdsPlugins);
  }

  follow(kustomization: Value, place: Place, holdsPlugins = false): void {
    if (holdsPlugins) this.#refuseComputedPlugins(kustomization, place);
    for (const entry of stringsAt(kustomization, ...BASES)) this.#followBase(entry, place, holdsPlugins);
    for (const entry of stringsAt(kustomization, ...PLUGINS)) {
      if (isInline(entry)) this.#followPlugins(entry, place);
      this.#followBase(entry, place, true);
    }
    for (const entry of stringsAt(kustomization, ...FILES, 'patchesStrategicMerge')) this.checkFile(entry, place);
    for (const generator of ['configMapGenerator', 'secretGenerator'].flatMap((key) => valuesAt(kustomization, key))) {
      this.#checkGenerator(generator, place);
    }
    if (!this.allowed.helm) return;
    if (valuesAt(kustomization, 'helmChartInflationGenerator').length > 0) {
      throw refusal('helmChartInflationGenerator is deprecated and not supported; use helmCharts', place);
    }
    const globals = valuesAt(kustomization, 'helmGlobals');
    for (const chart of valuesAt(kustomization, 'helmCharts')) this.charts.push({ chart, globals, place });
  }

  /** The real path of a local file. */
  checkFile(entry: string, place: Place): string {
    if (/^https?:/i.test(entry)) this.#checkUrl(entry, place);
    // Inline text may hold a Secret.
    const what = `${isInline(entry) ? 'inline text, read as a path,' : JSON.stringify(shownUrl(entry))} in ${place.file}`;
    // Text that is a patch or a URL is also tried as a path, so it is checked as one.
    return confine(this.repository, resolve(place.folder, entry), what);
  }

  #followBase(entry: string, place: Place, holdsPlugins: boolean): void {
    const url = entry.replace(/^git::/i, '');
    if (GIT_OR_HTTP.test(url)) {
      this.#checkUrl(url.replace(/^github\.com[/:]/i, 'https://github.com/'), place);
      if (this.allowed.helm || (holdsPlugins && this.allowed.anyFile)) this.#refuseUnlisted(url, place);
    }
    const path = this.checkFile(entry, place);
    const stats = statOf(path);
    const file = shownPath(path);
    if (!stats) this.missing.push(path);
    else if (stats.isDirectory()) this.followFolder(path, holdsPlugins);
    else if (holdsPlugins) this.#followPlugins(readText(path, file), { ...place, file });
  }

  #followPlugins(text: string, place: Place): void {
    // Kustomize reads these with another YAML library than a kustomization, one that merges in another order.
    if (this.#needsPluginChecks && /<<(?![- ]*['"]?\w)|[!:]merge/.test(text)) {
      throw refusal('a generator or transformer cannot be checked if it has a "<<" key', place);
    }
    const configs: Value[] = readDocuments(text, place.file).map(({ value }) => value);
    for (const config of configs) {
      configs.push(...(Array.isArray(config) ? config : valuesAt(config, 'items')));
      if (!stringsAt(config, 'apiVersion').some((version) => version.endsWith('builtin'))) continue;
      for (const entry of stringsAt(config, ...PLUGIN_FILES, 'paths')) this.checkFile(entry, place);
      this.#checkGenerator(config, place);
      if (this.allowed.helm && stringsAt(config, 'kind').includes('HelmChartInflationGenerator')) {
        this.charts.push({ chart: config, globals: config, place });
      }
    }
  }

  #checkGenerator(generator: Value, place: Place): void {
    const files = stringsAt(generator, 'files').map((entry) => entry.replace(/^[^=]*=/, ''));
    for (const entry of [...files, ...stringsAt(generator, 'envs', 'env')]) this.checkFile(entry, place);
  }

  #checkUrl(url: string, place: Place): void {
    if (/^file:/i.test(url)) throw outside(this.repository, `${JSON.stringify(url)} in ${place.file}`);
    // Kustomize hands the revision to Git as an argument.
    if ([...new URLSearchParams(url.replace(/^[^?]*/, '')).values()].some((value) => value.startsWith('-'))) {
      throw refusal(`the revision of ${shownUrl(url)} starts with "-"`, place);
    }
    this.remotes.check(url, `${place.file} refers to a URL, and`);
    this.hasRemotes = true;
  }

  #refuseUnlisted(url: string, place: Place): void {
    if (this.remotes.hasAllowList) return;
    const risk = "cannot be checked, and the sidecar's Kustomize build options would let it read any file";
    throw refusal(
      `${shownUrl(url)} ${risk}; ask the administrator to add the URL to the allow-list in UNFLAP_REMOTES_FILE`,
      place,
    );
  }

  /** With default settings, Kustomize itself refuses every path in a plugin that unflap would refuse. */
  get #needsPluginChecks(): boolean {
    return this.allowed.helm || this.allowed.anyFile || this.remotes.hasAllowList;
  }

  /** A patch could give a generator or transformer a path that appears in no file, and so cannot be checked. */
  #refuseComputedPlugins(kustomization: Value, place: Place): void {
    if (!this.#needsPluginChecks || !isFields(kustomization)) return;
    const field = Object.keys(kustomization).find(
      (key) => !['apiVersion', 'kind', 'metadata', 'resources'].includes(key),
    );
    if (field)
      throw refusal(`a kustomization of generators or transformers cannot be checked if it has "${field}"`, place);
  }
}

export function refusal(reason: string, { file }: Place): UnflapError {
  return new UnflapError('confinement', reason, { file });
}

function isInline(entry: string): boolean {
  return /:\s|\{/.test(entry);
}
