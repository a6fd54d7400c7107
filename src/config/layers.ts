import { dirname, join, resolve } from 'node:path';
import { confine, locate } from '../sources/repository.ts';
import type { Source } from '../sources/source.ts';
import { UnflapError } from '../support/errors.ts';
import { readText, statOf } from '../support/files.ts';
import { shownPath } from '../support/paths.ts';
import type { CrdPath } from './crd-files.ts';
import type { Config } from './schema.ts';

export const CONFIG_FILE = '.unflap.yaml';

export type AppDirectory = Pick<Source, 'directory' | 'repository'>;

/** One configuration, and the CRDs that it names. */
interface Layer {
  readonly text: string;
  readonly config: Config;
  readonly crdPaths: readonly CrdPath[];
}

interface Unparsed {
  readonly name: string;
  readonly text: string;
  resolve(path: string): Omit<CrdPath, 'name'>;
}

interface Places {
  readonly defaultsFile: string | undefined;
  readonly apps: readonly AppDirectory[];
  readonly parameter: string | undefined;
  readonly configFile: string | undefined;
}

/** The configurations that exist, lowest precedence first. Without any, no parser is loaded. */
export async function readLayers({ defaultsFile, apps, parameter, configFile }: Places): Promise<Layer[]> {
  const found = [
    ...(defaultsFile ? [trustedFile(defaultsFile)] : []),
    ...appFile(apps),
    ...(parameter ? [fromApp('parameter "config"', parameter, apps[0])] : []),
    ...(configFile ? [trustedFile(configFile)] : []),
  ];
  const layers: Layer[] = [];
  for (const { name, text, resolve } of found) {
    const { parseConfig } = await import('./parse.ts');
    const beneath = layers.map((layer) => layer.config);
    const config = parseConfig(text, name, beneath);
    const crdPaths = (config.crds ?? []).map((path) => ({
      ...resolve(path),
      name: `${JSON.stringify(path)}, under "crds" in ${name},`,
    }));
    layers.push({ text, config, crdPaths });
  }
  return layers;
}

/** The administrator's file, or one from the command line. */
function trustedFile(file: string): Unparsed {
  return { name: file, text: readText(file), resolve: (path) => ({ path: resolve(dirname(file), path) }) };
}

/** What is rendered together is one Application, and has one configuration. */
function appFile(apps: readonly AppDirectory[]): Unparsed[] {
  const found = new Map<string, Unparsed>();
  for (const app of apps) {
    const path = join(app.directory, CONFIG_FILE);
    const name = shownPath(path);
    const real = confine(app.repository, path, name);
    if (statOf(real)) found.set(real, fromApp(name, readText(real, name), app));
  }
  if (found.size <= 1) return [...found.values()];
  const names = [...found.values()].map(({ name }) => name).join(' and ');
  throw new UnflapError(
    'usage',
    `these paths are rendered together, and ${names} cannot both apply; run unflap once for each path`,
  );
}

function fromApp(name: string, text: string, app: AppDirectory | undefined): Unparsed {
  return {
    name,
    text,
    resolve(path) {
      if (!app) throw new UnflapError('config', '"crds" needs a directory to read from', { file: name });
      return { path: locate(app, path), repository: app.repository };
    },
  };
}
