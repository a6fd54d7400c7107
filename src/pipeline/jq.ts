import { runInNewContext } from 'node:vm';
import { loadJq } from 'jq-wasm';
import type { Jq } from '../argocd/ignored-fields.ts';
import { toJson } from '../manifest/write.ts';
import { once } from '../support/cached.ts';
import { messageOf, UnflapError } from '../support/errors.ts';

const TIMEOUT_SECONDS = 5;
const COMPILE_ERROR = 3;

const library = once(loadJq);

/** jq itself, as WebAssembly. It reaches no file and no network. */
export async function openJq(): Promise<Jq> {
  const jq = await library();
  return (input, program) => {
    const run = (): ReturnType<typeof jq.raw> => jq.raw(toJson(input), program, ['--compact-output']);
    try {
      // The context is there only for its timeout: a jq program can loop forever.
      const { stdout, exitCode } = runInNewContext('run()', { run }, { timeout: TIMEOUT_SECONDS * 1000 });
      return exitCode === 0 ? JSON.parse(stdout) : exitCode === COMPILE_ERROR ? 'invalid' : 'failed';
    } catch (error) {
      throw new UnflapError('limit', `cannot run ${program} from jqPathExpressions: ${messageOf(error)}`);
    }
  };
}
