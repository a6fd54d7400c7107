import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import { buildPage } from './build-page.ts';

const dependencies = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies);

// Finding these in node_modules would take longer than a small render does.
const loadedOnEveryRender = ['js-yaml', 'valibot', 'fastest-levenshtein'];

const forNode: BuildOptions = { bundle: true, platform: 'node', target: 'node20' };

async function buildLibrary(): Promise<void> {
  const output: BuildOptions = { outdir: 'dist/library', format: 'esm', splitting: true };
  await build({ ...forNode, ...output, entryPoints: ['src/index.ts'], external: dependencies });
  writeFileSync('dist/library/package.json', '{ "type": "module" }\n');
}

/** One function that src/cli/launch.cts calls. What a command imports on demand stays unevaluated until then. */
async function buildCommand(): Promise<void> {
  await build({
    ...forNode,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/cli/main.js',
    external: dependencies.filter((name) => !loadedOnEveryRender.includes(name)),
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
}

/** V8 compiles a function when it first runs, so the cache is taken after typical runs. */
function writeCodeCache(): void {
  const cache = resolve('dist/cli/main.cache');
  const saveOnExit = `const script = require(process.argv[1]);
    process.on('exit', () => require('node:fs').writeFileSync(${JSON.stringify(cache)}, script.createCachedData()));`;
  writeFileSync(cache, '');
  for (const args of [['render', 'backup.yaml', 'route.yaml'], ['generate']]) {
    execFileSync(process.execPath, ['--eval', saveOnExit, resolve('dist/cli.js'), ...args], {
      cwd: 'examples/plain',
      env: { ARGOCD_APP_NAME: 'example', ARGOCD_APP_SOURCE_PATH: '.' },
    });
  }
}

rmSync('dist', { recursive: true, force: true });
await Promise.all([buildLibrary(), buildCommand(), buildPage()]);
writeCodeCache();
