import { build, type Metafile } from 'esbuild';

/** Bundles the page that `unflap serve` shows, libraries included, into dist/page. */
export async function buildPage(): Promise<Metafile> {
  const { metafile } = await build({
    metafile: true,
    entryPoints: ['index.html', 'logo.svg', 'style.css', 'main.tsx'].map((name) => `src/page/${name}`),
    outdir: 'dist/page',
    loader: { '.html': 'copy', '.svg': 'copy', '.yaml': 'text' },
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2023',
  });
  return metafile;
}
