// Cleans up after the process that started it, however that one ends: its standard input then closes.
// Each line is the whole list of what is left to clean up.
import { rmSync } from 'node:fs';
import { createInterface } from 'node:readline';

let left = { groups: [], folders: [] };
for await (const line of createInterface({ input: process.stdin })) left = JSON.parse(line);

for (const group of left.groups) {
  try {
    process.kill(-group, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}
for (const folder of left.folders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
