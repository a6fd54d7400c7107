import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { generate } from '../plugin/generate.ts';
import { ioError, messageOf, UnflapError } from '../support/errors.ts';
import { recordInputs } from '../support/outside-inputs.ts';
import { inside, unpack } from './archive.ts';
import { digestFiles } from './file-digests.ts';
import type { Job, Rendered, Reply } from './job.ts';

/** Renders the server's jobs, one at a time, each with its own environment and working directory. */
export function work(): void {
  const settings = { ...process.env };
  // When the server dies, even by SIGKILL, kill the process group: this worker and its renderers.
  process.on('disconnect', () => process.kill(-process.pid, 'SIGKILL'));
  process.on('message', async (job: Job) => {
    const outcome = await render(job, settings).then(
      (rendered) => ({ rendered }),
      (error) => ({
        error: { code: error instanceof UnflapError ? error.code : undefined, message: messageOf(error) },
      }),
    );
    process.chdir('/');
    process.send?.({ ...outcome, bytes: process.memoryUsage.rss() } satisfies Reply);
  });
}

async function render({ archive, folder, path, env, cluster }: Job, settings: NodeJS.ProcessEnv): Promise<Rendered> {
  // The plugin finds the repository's root by this layout, which argocd-cmp-server uses too.
  const root = join(folder, '_cmp_server', basename(folder));
  const directory = inside(root, root, path, `the Application's path ${JSON.stringify(path)}`);
  await unpack(archive, root);
  const scratch = join(folder, 'tmp');
  mkdirSync(scratch);

  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, settings, env, { TMPDIR: scratch });
  try {
    process.chdir(directory);
  } catch (error) {
    throw ioError(error, path);
  }
  const [state, inputs] = await recordInputs(folder, () => generate(directory, process.env, cluster));
  const reuse = inputs.isUnrepeatable ? undefined : { ...digestFiles(inputs), usesRevision: inputs.usesRevision };
  return { ...state, reuse };
}
