import { type RunOptions, withWorkspace } from '../sources/workspace.ts';
import { messageOf, UnflapError } from '../support/errors.ts';

/** Inside a Git hook, these would point every command at the user's own checkout. */
const OF_ONE_CHECKOUT = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX)$/;

/** Runs Git or Helm with the user's own settings and logins. `what` starts the error. */
export async function runAsUser(
  program: 'git' | 'helm',
  args: readonly string[],
  what: string,
  { cwd, env }: RunOptions = {},
): Promise<string> {
  const own = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OF_ONE_CHECKOUT.test(name)));
  try {
    // Several run at once, so none can ask at the terminal.
    const options = { cwd, env: { ...own, GIT_TERMINAL_PROMPT: '0', ...env } };
    return await withWorkspace((workspace) => workspace.run(program, args, options));
  } catch (error) {
    throw new UnflapError('io', `${what}: ${messageOf(error).replace(/\/\/[^/\s]*@/g, '//')}`);
  }
}
