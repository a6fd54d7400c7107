import { dirname } from 'node:path';
import { describe, inject } from 'vitest';
import { type ToolName, tools } from './tools.ts';

export const toolPath = (name: ToolName) => inject('tools')[name] ?? tools[name].program;

/** A PATH on which these tools come first. */
export const pathWith = (...names: ToolName[]) =>
  [...names.map((name) => dirname(toolPath(name))), process.env.PATH].join(':');

/** A suite that runs real programs. Without them it is skipped, and says so. */
export function describeWith(names: ToolName[], title: string, suite: () => void) {
  const missing = names.filter((name) => !inject('tools')[name]);
  if (missing.length === 0) return describe(title, suite);
  process.stderr.write(`Skipping "${title}": ${missing.join(', ')} not on PATH and not installable with micromamba\n`);
  return describe.skip(title, suite);
}
