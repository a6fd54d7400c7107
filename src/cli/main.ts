import { messageOf } from '../support/errors.ts';

async function main(args: readonly string[]): Promise<void> {
  // Start as failed: exiting early with 0 and no output would make Argo CD prune the Application.
  process.exitCode = 2;
  try {
    // Argo CD runs this for each render. It has no flags, and loading the parser would add a fifth to its time.
    if (args.join() === 'generate') await (await import('./generate.ts')).runGenerate();
    else await (await import('./program.ts')).runCommandLine(args);
  } catch (error) {
    process.stderr.write(`unflap: ${messageOf(error)}\n`);
  }
}

void main(process.argv.slice(2));
