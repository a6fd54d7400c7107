import { lstatSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { blockNames, blocksOf, chartOf, textOf } from '../argocd/application.ts';
import { identify } from '../manifest/identity.ts';
import { listAt, stringAt, valueAt } from '../manifest/path.ts';
import { type Fields, getField, isFields, isZero, type KubeObject, type Value } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import { matchGlob } from '../sources/glob-files.ts';
import { readOverride } from '../sources/overrides.ts';
import { UnflapError } from '../support/errors.ts';
import { compileGlob } from '../support/glob.ts';
import { shownPath } from '../support/paths.ts';
import { bareName, generatorsOf, PLACEHOLDER, statedValues } from './placeholders.ts';
import { inheritedSource, migratedSources, sitesOf } from './site.ts';
import { unportableOption } from './unportable.ts';

/** One Application or ApplicationSet, in its native and its migrated form. */
export interface Move {
  readonly native: KubeObject;
  readonly migrated: KubeObject;
  readonly isRevert: boolean;
}

export interface Surroundings {
  /** The checkout in which the sources' paths are looked up, if one is at hand. */
  readonly root: string | undefined;
  /** Every object in the files being migrated. */
  readonly objects: readonly KubeObject[];
}

/** Throws if a migration would break because of something outside the source, such as Image Updater. */
export function checkObstacles(move: Move, surroundings: Surroundings): void {
  const outside = [templatePatch, imageUpdater, mergedTemplates, overrideFile, linkedFolder, parameterSize];
  for (const find of [...outside, unportableOption]) {
    const obstacle = find(move, surroundings);
    if (obstacle) throw new UnflapError('migration', obstacle);
  }
}

function templatePatch({ native, isRevert }: Move): string | undefined {
  const patch = stringAt(native, ['spec', 'templatePatch']) ?? '';
  const keys = isRevert ? ['plugin'] : [...blockNames, 'sources'];
  const key = keys.find((key) => new RegExp(`^[^#\\n]*(?<![\\w./-])${key}["']?:`, 'm').test(patch));
  if (!key || !/\bsources?["']?:/.test(patch)) return undefined;
  return (
    `its templatePatch sets "${key}", which cannot be rewritten before the patch is rendered; ` +
    `move that into the template, or change both by hand to set ${isRevert ? 'native options' : 'plugin.parameters'}`
  );
}

const UPDATER = 'argocd-image-updater.argoproj.io/';

function imageUpdater({ native, isRevert }: Move, { objects }: Surroundings): string | undefined {
  const metadata = valueAt(native, ['spec', 'template', 'metadata']) ?? native.metadata;
  const annotation = (name: string): string => stringAt(metadata, ['annotations', UPDATER + name]) ?? '';
  const writers = objects.flatMap((object) => updaterSettings(object, stringAt(metadata, ['name']) ?? ''));
  if (annotation('image-list')) writers.push([annotation('write-back-method'), annotation('write-back-target')]);
  const writesFiles = ([method, target]: [string, string]): boolean =>
    method.startsWith('git') && /^(?:helmvalues|kustomization)/.test(target);
  if (isRevert || writers.every(writesFiles)) return undefined;
  return (
    'Image Updater would add "helm" or "kustomize" beside "plugin", which Argo CD refuses; ' +
    'have it write to Git, with the write-back target helmvalues:FILE or kustomization'
  );
}

/** The write-back method and target of each rule of an ImageUpdater that matches the name. */
function updaterSettings(object: KubeObject, name: string): [string, string][] {
  if (object.kind !== 'ImageUpdater') return [];
  return listAt(object, ['spec', 'applicationRefs'])
    .filter((rule) => !valueAt(rule, ['useAnnotations']))
    .filter((rule) => compileGlob(stringAt(rule, ['namePattern']) ?? '*')(name))
    .map((rule) => {
      const setting = (...path: string[]): string =>
        stringAt(rule, ['writeBackConfig', ...path]) ?? stringAt(object.spec, ['writeBackConfig', ...path]) ?? '';
      return [setting('method'), setting('gitConfig', 'writeBackTarget')];
    });
}

/** A generator's native block is merged with the template's. Its list of parameters replaces the template's. */
function mergedTemplates({ native, migrated }: Move): string | undefined {
  for (const site of sitesOf(migrated)) {
    if (!inheritedSource(migrated, site)) continue;
    const source = valueAt(native, [...site.path, 'source']);
    const base = valueAt(native, ['spec', 'template', 'spec', 'source']);
    if (!base || !isFields(source) || (source.plugin && !stringAt(source, ['plugin', 'name']))) {
      return "a generator's source depends on the template's plugin; write the complete source in each template, as an item of sources";
    }
    if (blocksOf(source).length === 0) continue;
    const missing = blockNames.flatMap((name) => inheritedFields(valueAt(base, [name]), source[name], name));
    if (missing.length === 0) continue;
    return (
      "Argo CD merges a generator's native options with the template's, but not its plugin parameters; " +
      `repeat ${missing.join(', ')} in the generator's template too`
    );
  }
  return undefined;
}

function inheritedFields(base: Value | undefined, own: Value | undefined, name: string): string[] {
  if (!base || isZero(base)) return [];
  if (!own || isZero(own)) return [name];
  if (!isFields(base) || !isFields(own) || name === 'helm.valuesObject') return [];
  return Object.entries(base).flatMap(([key, value]) => inheritedFields(value, getField(own, key), `${name}.${key}`));
}

function overrideFile({ native, migrated, isRevert }: Move, { root }: Surroundings): string | undefined {
  if (!root) return undefined;
  const name = stringAt(native, ['spec', 'template', 'metadata', 'name']) ?? identify(native).name;
  const ownName = name.replace(PLACEHOLDER, '*');
  const folders = migratedSources(migrated).flatMap((source) => (chartOf(source) ? [] : folderGlobs(native, source)));
  for (const folder of new Set(folders)) {
    const pattern = join(root, folder, `.argocd-source{,-${ownName},-*_${ownName}}.yaml`);
    for (const file of matchGlob({ root }, pattern, "the source's path")) {
      const override = readOverride(root, file);
      const key = isRevert ? override.plugin && 'plugin' : blocksOf(override)[0];
      if (!key) continue;
      return (
        `${shownPath(file)} sets "${key}", and Argo CD refuses a source with both a plugin and native options; ` +
        'move those options into the Application and delete the file'
      );
    }
  }
  return undefined;
}

/** Only its options can tell Argo CD that a linked folder is a chart or a kustomization. */
function linkedFolder({ native, migrated, isRevert }: Move, { root }: Surroundings): string | undefined {
  if (!root) return undefined;
  const namesTool = (source: Fields): boolean =>
    !listAt(source, ['plugin', 'parameters']).every((parameter) => stringAt(parameter, ['name']) === 'directory');
  const sources = isRevert ? [] : migratedSources(migrated).filter((source) => !chartOf(source) && !namesTool(source));
  // Skip paths with a placeholder: a link that only might be used is no reason to refuse.
  const patterns = sources.flatMap((source) => folderGlobs(native, source)).filter((folder) => !folder.includes('*'));
  const link = patterns
    .map((folder) => resolve(join(root, folder)))
    .flatMap((pattern) => (pattern === root ? [] : matchGlob({ root }, pattern, "the source's path")))
    .find((path) => lstatSync(path).isSymbolicLink());
  if (!link) return undefined;
  return (
    `its path "${relative(root, link)}" is a symbolic link, which Argo CD does not follow; ` +
    "set the path to the link's target, and check what that deploys"
  );
}

/** Globs for the folders that a source's path can expand to. Every placeholder after the first becomes a wildcard. */
export function folderGlobs(object: KubeObject, source: Fields): string[] {
  const path = textOf(source, 'path');
  const [placeholder] = path.match(PLACEHOLDER) ?? [];
  if (!placeholder) return [path.replace(/[*?[\]{}\\]/g, '\\$&')];
  const name = bareName(placeholder);
  const directories = generatorsOf(object.spec).flatMap((generator) => listAt(generator, ['directories']));
  const known = /^path(?:\.path)?$/.test(name) ? directories.map((entry) => valueAt(entry, ['path'])) : [];
  const values = [...known, ...statedValues(object, name)].map(String);
  return (values.length > 0 ? values : [placeholder]).map((value) =>
    path
      .replace(placeholder, () => value)
      .replace(PLACEHOLDER, '*')
      .replace(/(?<=^|\/)\*(?=\/|$)/g, values.length > 0 ? '*' : '**'),
  );
}

/** Argo CD passes all parameters in one environment variable, and Linux limits its size. */
function parameterSize({ migrated, isRevert }: Move): string | undefined {
  const isTooLarge = (source: Fields): boolean => {
    const asInGo = toJson(listAt(source, ['plugin', 'parameters'])).replace(/[<>&]/g, '\\u0000');
    return Buffer.byteLength(`ARGOCD_APP_PARAMETERS=${asInGo}`) >= 128 * 1024;
  };
  if (isRevert || !migratedSources(migrated).some(isTooLarge)) return undefined;
  return 'its options are larger than the 128 KiB that Argo CD can pass to a plugin; move the values to a file';
}
