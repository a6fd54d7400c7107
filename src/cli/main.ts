import { messageOf } from '../support/errors.ts';

async function main(args: readonly string[]): Promise<void> {
  // If the event loop ran dry first, exit 0 with no output would prune the Application.
  process.exitCode = 2;
  try {
    // Argo CD starts this for each render. It has nothing to parse, and the parser would add a fifth to its time.
    if (args.join() === 'generate') await (await import('./generate.ts')).runGenerate();
    else await (await import('./program.ts')).runCommandLine(args);
  } catch (error) {
    process.stderr.write(`unflap: ${messageOf(error)}\n`);
  }
}

void main(process.argv.slice(2));
