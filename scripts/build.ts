import { readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { buildPage } from './build-page.ts';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

// Finding these in node_modules would take longer than a small render does.
const loadedOnEveryRender = ['js-yaml', 'valibot', 'fastest-levenshtein'];

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: Object.keys(dependencies).filter((name) => !loadedOnEveryRender.includes(name)),
});
await buildPage();
