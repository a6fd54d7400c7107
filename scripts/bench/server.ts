import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** Runs `use` against `unflap serve` on a free loopback port. */
export async function withServer(cli: string, use: (url: string) => Promise<void>): Promise<void> {
  const server = spawn(process.execPath, [cli, 'serve', '--port', '0'], { stdio: ['ignore', 'pipe', 'ignore'] });
  try {
    const [greeting] = await once(server.stdout, 'data');
    await use(String(/http:\/\/[\d.:]+/.exec(String(greeting))));
  } finally {
    server.kill();
  }
}

export async function post(url: string, body: Buffer): Promise<void> {
  const headers = { 'content-type': 'application/yaml', accept: 'application/yaml' };
  const response = await fetch(url, { method: 'POST', headers, body });
  if (!response.ok) throw new Error(await response.text());
  await response.arrayBuffer();
}
