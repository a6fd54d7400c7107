import { kindOf, refuseEmpty } from './kind.ts';
import type { Renderer } from './renderer.ts';
import type { Source } from './source.ts';
import { type Workspace, withWorkspace } from './workspace.ts';

/** Changes no file of the source, and removes the render's scratch files when `use` ends. */
export function withRenderer<T>(source: Source, use: (renderer: Renderer) => Promise<T>): Promise<T> {
  return withWorkspace(async (workspace) => use(await rendererOf(source, workspace)));
}

async function rendererOf(source: Source, workspace: Workspace): Promise<Renderer> {
  switch (kindOf(source)) {
    case 'helm':
      return (await import('./helm/prepare.ts')).helmRenderer(source, workspace);
    case 'kustomize':
      return (await import('./kustomize/build.ts')).kustomizeRenderer(source, workspace);
    case 'directory':
      return { render: async () => refuseEmpty(await (await import('./directory.ts')).readDirectory(source), source) };
  }
}
