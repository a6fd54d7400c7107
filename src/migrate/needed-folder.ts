import { join, posix, relative } from 'node:path';
import { chartOf, isMigrated, isRendered, sourcesOf } from '../argocd/application.ts';
import { commonFolder } from '../argocd/generate-paths.ts';
import { type PluginSettings, readParameters } from '../argocd/parameters.ts';
import { helmFiles } from '../argocd/plugin-source.ts';
import { IN_CHART } from '../argocd/source-options.ts';
import { CONFIG_FILE } from '../config/layers.ts';
import { listAt, stringAt } from '../manifest/path.ts';
import type { Fields, KubeObject } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import { matchGlob } from '../sources/glob-files.ts';
import { attempt } from '../support/attempt.ts';
import { listFolder, statOf } from '../support/files.ts';
import { field } from './entry.ts';
import type { FolderChecker } from './folder-checker.ts';
import { folderGlobs } from './obstacles.ts';
import { PLACEHOLDER } from './placeholders.ts';
import { migratedSources, sitesOf } from './site.ts';

/** Replaces each placeholder. No repository has a file of this name. */
const UNKNOWN = 'unflap-placeholder';

function settingsOf(source: Fields): PluginSettings | undefined {
  const parameters = listAt(source, ['plugin', 'parameters']);
  const fill = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? value.replace(PLACEHOLDER, UNKNOWN) : value;
  return attempt(() => readParameters(JSON.parse(toJson([...parameters]), fill)));
}

function filesOf({ options }: PluginSettings): string[] {
  return helmFiles(options.helm as Fields).flatMap(({ name }) => (name.startsWith(IN_CHART) ? [] : name));
}

/** The folder and those above it, without the root. */
function upFrom(path: string): string[] {
  const steps = posix.join('/', path).split('/').filter(Boolean);
  return steps.map((_, index) => steps.slice(0, steps.length - index).join('/'));
}

/** The value files of a `chart` parameter, if they all start at the root, so that its `path` could be any folder. */
export function rootedFiles(source: Fields): string[] | undefined {
  const settings = settingsOf(source);
  if (!settings?.options.chart || settings.config) return undefined;
  const files = filesOf(settings);
  return files.every((file) => file.startsWith('/')) ? files : undefined;
}

/** A smaller `path` than the root for a source with the `chart` parameter: the folder that holds its value files. */
export async function valuesFolder(source: Fields, checker: FolderChecker): Promise<string | undefined> {
  const [settings, files] = [settingsOf(source), rootedFiles(source)];
  // These files apply to any source whose path is their folder.
  const hasSettings = (folder: string): boolean =>
    listFolder(join(checker.root, folder)).some(
      ({ name }) => name === CONFIG_FILE || name.startsWith('.argocd-source'),
    );
  if (source.path !== '.' || !settings || !files || hasSettings('')) return undefined;
  for (const folder of upFrom(commonFolder(files.map((file) => posix.dirname(file))))) {
    // It replaces "." in the YAML text, so it must be valid with or without quotes.
    const isWord = /^[\w./-]+$/.test(folder) && field('path', folder).rest === `: ${folder}`;
    if (isWord && (await checker.suffices(folder, folder, settings)) && !hasSettings(folder)) return folder;
  }
  return undefined;
}

/** Whether the checkout shows every file that each source's output depends on. */
export function isPredictable(object: KubeObject): boolean {
  const sources = sitesOf(object).flatMap(({ spec }) => sourcesOf(spec).filter((source) => isRendered(source, spec)));
  return (
    sources.every((source) => isMigrated(source) && !chartOf(source)) &&
    !/source|annotations/.test(stringAt(object, ['spec', 'templatePatch']) ?? '') &&
    // The revision changes with every commit, and an exec plugin can read anything.
    !/ARGOCD_APP_(?:REVISION|SOURCE_PATH)/.test(toJson(sources)) &&
    !/exec|alpha/.test(process.env.UNFLAP_KUSTOMIZE_BUILD_OPTIONS ?? '')
  );
}

/**
 * The value for manifest-generate-paths: `.` where each source stays in its own folder, or else one folder for all.
 * With two paths Argo CD would send what lies between them without watching it. Undefined if it needs the root.
 */
export async function neededFolder(object: KubeObject, checker: FolderChecker): Promise<string | undefined> {
  const needs: string[] = [];
  let staysInside = true;
  for (const source of migratedSources(object)) {
    const [settings, paths] = [settingsOf(source), pathsOf(object, source, checker.root)];
    if (!settings || paths.length === 0 || filesOf(settings).some((file) => file.startsWith(UNKNOWN))) return undefined;
    // The folders that an ApplicationSet finds later must lie inside too.
    needs.push(...folderGlobs(object, source).map((glob) => glob.replace(/[^/]*[*?[{].*/s, '')));
    for (const path of paths) {
      const folder = await smallestFolder(path, settings, checker);
      if (!folder) return undefined;
      needs.push(folder);
      staysInside &&= folder === path;
    }
  }
  if (needs.length > 0 && staysInside) return '.';
  const folder = commonFolder(needs);
  // The common folder can be larger than those already checked, and so hold other links.
  return folder && !/[;*?[\\]/.test(folder) && checker.canSend(folder) ? `/${folder}` : undefined;
}

async function smallestFolder(
  path: string,
  settings: PluginSettings,
  checker: FolderChecker,
): Promise<string | undefined> {
  for (const folder of upFrom(path)) if (await checker.suffices(folder, path, settings)) return folder;
  return undefined;
}

/** The folders of the checkout that a source's path stands for. */
function pathsOf(object: KubeObject, source: Fields, root: string): string[] {
  const globs = folderGlobs(object, source);
  if (globs.some((glob) => glob.startsWith('**'))) return [];
  const found = attempt(() => globs.flatMap((glob) => matchGlob({ root }, join(root, glob), 'the path'))) ?? [];
  const folders = found.filter((path) => statOf(path)?.isDirectory()).map((path) => relative(root, path));
  return folders.filter((path) => !/^\.git(?:\/|$)/.test(path));
}
