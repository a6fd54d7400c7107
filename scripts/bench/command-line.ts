import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cliPath as cli } from '../../test/support/files.ts';
import { manifestsOf, manyObjects, oneObject } from './inputs.ts';
import { medians, run, timed, type Work } from './measure.ts';
import { flags, isChosen, report, reportRatio } from './report.ts';
import { post, withServer } from './server.ts';

function unflap(...args: string[]): Work {
  return () => run(process.execPath, [cli, ...args]);
}

function renderJson(path: string): Work {
  return unflap('render', path, '-o', 'json');
}

/** `most` is the largest ratio of our time to the other's that meets the target. */
async function compare(title: string, most: number, rounds: number, ours: Work, other: Work): Promise<void> {
  if (isChosen(title)) reportRatio(title, await medians([timed(ours), timed(other)], rounds), most);
}

/** The commands that run outside Argo CD. */
export async function benchCommandLine(scratch: string): Promise<void> {
  function file(content: string): string {
    const path = join(scratch, `${randomUUID()}.yaml`);
    writeFileSync(path, content);
    return path;
  }

  const small = flags['25kb'] ?? file(manifestsOf(25e3));
  const large = { '5 MB': flags['5mb'] ?? file(manifestsOf(5e6)), '12 MB': flags['12mb'] ?? file(manifestsOf(12e6)) };

  for (const [size, path] of Object.entries(large)) {
    const yq: Work = () => run('yq', ['.', path]);
    await compare(`render -o json, ${size} / yq .`, 0.5, 7, renderJson(path), yq);
    await compare(`render as YAML, ${size} / yq .`, 1, 7, unflap('render', path), yq);
  }
  await compare('render -o json, 25 KB / node -e 0', 2.5, 41, renderJson(small), () =>
    run(process.execPath, ['-e', '0']),
  );

  await withServer(cli, async (url) => {
    const body = readFileSync(small);
    const request: Work = () => post(`${url}/v1/normalize`, body);
    // A server is long-lived, so it is timed warm.
    await medians([timed(request)], 200);
    await compare('POST /v1/normalize, 25 KB / render', 0.1, 41, request, unflap('render', small));
  });

  for (const args of [['explain'], ['check'], ['diff', '--live', large['5 MB']]]) {
    await compare(
      `${args[0]}, 5 MB / render -o json`,
      2.5,
      7,
      unflap(...args, large['5 MB']),
      renderJson(large['5 MB']),
    );
  }
  await compare(
    'ten times the objects / one time',
    12,
    3,
    renderJson(file(manyObjects(8000))),
    renderJson(file(manyObjects(800))),
  );
  await compare(
    'one object ten times as large / one time',
    12,
    3,
    renderJson(file(oneObject(60_000))),
    renderJson(file(oneObject(6_000))),
  );

  for (const format of ['json', 'yaml'].filter(() => isChosen('peak memory'))) {
    const printPeak =
      'require(process.argv[1]); process.on("exit", () => console.error(process.resourceUsage().maxRSS))';
    const mebibytes =
      Number(await run(process.execPath, ['-e', printPeak, cli, 'render', large['12 MB'], '-o', format])) / 1024;
    report(`peak memory, render -o ${format}, 12 MB`, `${mebibytes.toFixed(0)} MiB`, {
      text: '256',
      holds: mebibytes <= 256,
    });
  }
}
