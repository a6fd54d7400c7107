import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type BuildOptions, build, type Metafile } from 'esbuild';
import { buildPage } from './build-page.ts';

const dependencies = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies);

// Finding these in node_modules would take longer than a small render does.
const loadedOnEveryRender = ['commander', '@commander-js/extra-typings', 'js-yaml', 'valibot', 'fastest-levenshtein'];

// The command is CommonJS, and Node.js 20 cannot require these.
const onlyModules = ['p-limit'];

const forNode: BuildOptions = { bundle: true, platform: 'node', target: 'node20' };

async function buildLibrary(): Promise<void> {
  const output: BuildOptions = { outdir: 'dist/library', format: 'esm', splitting: true };
  await build({ ...forNode, ...output, entryPoints: ['src/index.ts'], external: dependencies });
  writeFileSync('dist/library/package.json', '{ "type": "module" }\n');
}

/** One function that src/cli/launch.cts calls. What a command imports on demand stays unevaluated until then. */
async function buildCommand(): Promise<Metafile> {
  const { metafile } = await build({
    ...forNode,
    metafile: true,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/cli/main.js',
    external: dependencies.filter((name) => ![...loadedOnEveryRender, ...onlyModules].includes(name)),
    supported: { 'dynamic-import': false },
    minifyWhitespace: true,
    define: { 'import.meta.url': 'bundle.url' },
    banner: {
      js: `(function (require, file) { 'use strict';
const bundle = { get url() { return require('node:url').pathToFileURL(file).href; } };`,
    },
    footer: { js: '})' },
  });
  await build({ ...forNode, entryPoints: ['src/cli/launch.cts'], outfile: 'dist/cli.js' });
  writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
  return metafile;
}

/** A bundled package's licence has to travel with its code. */
function writeLicences(bundles: Metafile[]): void {
  const inputs = bundles.flatMap((bundle) => Object.keys(bundle.inputs));
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.replace(/^.*node_modules\//, '')}\n\n${readFileSync(`${folder}/${file}`, 'utf8')}`;
  });
  writeFileSync('dist/THIRD-PARTY-LICENSES', notices.join('\n\n'));
}

/** V8 compiles a function when it first runs, so the cache is taken after typical runs. */
function writeCodeCache(): void {
  const cache = resolve('dist/cli/main.cache');
  const saveOnExit = `const script = require(process.argv[1]);
    process.on('exit', () => require('node:fs').writeFileSync(${JSON.stringify(cache)}, script.createCachedData()));`;
  const run = (example: string, ...args: string[]): number | null =>
    spawnSync(process.execPath, ['--eval', saveOnExit, resolve('dist/cli.js'), ...args], {
      cwd: `examples/${example}`,
      env: { ARGOCD_APP_NAME: 'example' },
    }).status;

  writeFileSync(cache, '');
  if (run('plain', 'render', 'backup.yaml', 'route.yaml') !== 0) throw new Error('the built command does not run');
  run('plain', 'generate');
  // With no PATH this gets as far as looking for Helm, which is most of the way for an unchanged chart.
  run('chart', 'generate');
}

rmSync('dist', { recursive: true, force: true });
await buildLibrary();
writeLicences([await buildCommand(), await buildPage()]);
writeCodeCache();
