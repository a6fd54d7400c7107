import { rmSync } from 'node:fs';
import { afterAll } from 'vitest';
import { cliPath, type Files, temporaryFolder } from './files.ts';
import { type RunOptions, runProgram } from './program.ts';

export { cliPath, projectRoot } from './files.ts';
export { outputOf, type RunOptions, type RunResult } from './program.ts';

export const run = (program: string, args: string[], options: RunOptions = {}) =>
  runProgram(program, args, { ...options, env: { ...ownEnvironment, ...options.env } });

/** Runs the built command. */
export const unflap = (args: string[], options?: RunOptions) => run(process.execPath, [cliPath, ...args], options);

export const jsonLines = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

const folders: string[] = [];
afterAll(() => {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
});

/** A temporary folder with these files in it, removed after the test file. */
export function folderWith(files: Files = {}) {
  const folder = temporaryFolder(files);
  folders.push(folder);
  return folder;
}

/** No test touches the developer's own remembered values or chart cache. */
const ownEnvironment = { XDG_STATE_HOME: folderWith(), XDG_CACHE_HOME: folderWith() };
