import { readdirSync, readFileSync } from 'node:fs';
import { attempt } from '../support/attempt.ts';

function read(pid: number | string, file: string): string {
  return attempt(() => readFileSync(`/proc/${pid}/${file}`, 'utf8')) ?? '';
}

/** The memory that a process holds, without the program files that it shares with others. 0 without /proc. */
export function memoryOf(pid: number | string): number {
  const status = read(pid, 'status');
  return 1024 * Number((/^RssAnon:\s*(\d+)/m.exec(status) ?? /^VmRSS:\s*(\d+)/m.exec(status))?.[1] ?? 0);
}

/** The memory of all the processes in each of these process groups. */
export function memoryOfGroups(groups: readonly number[]): Map<number, number> {
  const totals = new Map(groups.map((group) => [group, 0]));
  for (const pid of attempt(() => readdirSync('/proc').filter((name) => /^\d+$/.test(name))) ?? []) {
    // The program's name comes first, in brackets, and can hold anything.
    const group = Number(/^.*\) \S \d+ (\d+)/s.exec(read(pid, 'stat'))?.[1]);
    const total = totals.get(group);
    if (total !== undefined) totals.set(group, total + memoryOf(pid));
  }
  return totals;
}
