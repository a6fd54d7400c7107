import type { TestProject } from 'vitest/node';
import { buildOnce } from './build.ts';
import { findTool, type ToolName, tools, whyMissing } from './tools.ts';

declare module 'vitest' {
  interface ProvidedContext {
    tools: Partial<Record<ToolName, string>>;
  }
}

export default function setup(project: TestProject) {
  buildOnce();

  const names = Object.keys(tools) as ToolName[];
  project.provide('tools', Object.fromEntries(names.map((name) => [name, findTool(name)])));
  const missing = names.filter((name) => !findTool(name)).map(whyMissing);
  if (missing.length > 0 && process.env.CI) throw new Error(`CI may skip no suite:\n${missing.join('\n')}`);
}
