import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export const projectRoot = join(import.meta.dirname, '../..');
export const cliPath = join(projectRoot, 'dist/cli.js');

export type Files = Record<string, string | Uint8Array | { link: string } | { executable: string }>;

export function writeFiles(folder: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    rmSync(path, { force: true });
    if (typeof content === 'string' || content instanceof Uint8Array) writeFileSync(path, content);
    else if ('link' in content) symlinkSync(content.link, path);
    else writeFileSync(path, content.executable, { mode: 0o755 });
  }
}

/** The caller removes it. */
export function temporaryFolder(files: Files, parent = tmpdir()) {
  const folder = realpathSync(mkdtempSync(join(parent, 'unflap-test-')));
  writeFiles(folder, files);
  return folder;
}
