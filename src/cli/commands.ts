import type { Command } from './command.ts';

interface Entry {
  readonly summary: string;
  /** It parses its input and exits. */
  readonly parses?: true;
  /** Commands load on demand, so that none pays for another's libraries. */
  load(): Promise<{ command: Command }>;
}

export const commands: Readonly<Record<string, Entry>> = {
  render: {
    summary: 'Print the normalized objects of a source',
    parses: true,
    load: () => import('./commands/render.ts'),
  },
  explain: {
    summary: 'List each change that the rules make, and why',
    parses: true,
    load: () => import('./commands/explain.ts'),
  },
  check: {
    summary: 'Find what will still flap or fail, with remedies',
    parses: true,
    load: () => import('./commands/check.ts'),
  },
  diff: {
    summary: 'Compare the desired state with live objects',
    parses: true,
    load: () => import('./commands/diff.ts'),
  },
  serve: { summary: 'Serve a live preview page and an HTTP API', load: () => import('./commands/serve.ts') },
  migrate: { summary: 'Move Applications to the plugin, or back', load: () => import('./commands/migrate.ts') },
  schemas: { summary: 'Turn CRDs into a compact schema file', load: () => import('./commands/schemas.ts') },
  state: { summary: 'List, forget, move or import remembered values', load: () => import('./commands/state.ts') },
  generate: { summary: 'Render for Argo CD, as the plugin', load: () => import('./commands/generate.ts') },
};
