import { execFileSync } from 'node:child_process';
import type { TestProject } from 'vitest/node';
import { findTools, type ToolName, tools } from './tools.ts';

declare module 'vitest' {
  interface ProvidedContext {
    tools: Partial<Record<ToolName, string>>;
  }
}

export default function setup(project: TestProject) {
  execFileSync('npm', ['run', '--silent', 'build'], { stdio: 'inherit' });

  const found = findTools();
  project.provide('tools', found);
  const missing = Object.entries(tools)
    .filter(([name]) => !found[name as ToolName])
    .map(([name, tool]) => `${name} is not on PATH${'pinned' in tool ? ', and micromamba could not install it' : ''}`);
  if (missing.length > 0 && process.env.CI) throw new Error(`CI may skip no suite:\n${missing.join('\n')}`);
}
