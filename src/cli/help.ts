import type { Command, Flags } from './command.ts';

function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}\n`).join('');
}

export function overview(commands: Readonly<Record<string, { summary: string }>>): string {
  return `unflap renders an Argo CD Application into a desired state that stays put.

Usage: unflap COMMAND [FLAGS]

${columns(Object.entries(commands).map(([name, { summary }]) => [name, summary]))}
"unflap COMMAND --help" lists a command's flags. "unflap --version" prints the version.
`;
}

export function commandHelp(name: string, summary: string, { usage, details }: Command, flags: Flags): string {
  const rows = Object.entries(flags).map(([long, { short, value, repeats, help }]): [string, string] => [
    `${short ? `-${short},` : '   '} --${long}${value ? ` ${value}` : ''}`,
    repeats ? `${help} (repeatable)` : help,
  ]);
  const paragraphs = [`${summary}.`, `Usage: unflap ${name} ${usage}`.trimEnd(), details?.trim(), columns(rows)];
  return paragraphs.filter(Boolean).join('\n\n');
}
