import type { Path } from '../manifest/path.ts';
import { isZero, type Value } from '../manifest/value.ts';
import { toYaml } from '../manifest/write.ts';

export interface Line {
  readonly text: string;
  /** The value that the line belongs to. */
  readonly path: Path;
}

export function textLines(text: string): Line[] {
  return text.split('\n').map((line) => ({ text: line, path: [] }));
}

/** The value as YAML, where each line knows its path. */
export function yamlLines(root: Value): Line[] {
  const lines: Line[] = [];

  /** `lead` starts the first line, and may hold the dashes of the lists that begin there. */
  function add(yaml: string, path: Path, lead: string): void {
    for (const [index, text] of yaml.replace(/\n$/, '').split('\n').entries()) {
      lines.push({ text: (index === 0 ? lead : blank(lead)) + text, path });
    }
  }

  function addChildren(parent: Value, parentPath: Path, firstLead: string): void {
    const entries = Array.isArray(parent) ? [...parent.entries()] : Object.entries(parent ?? {});
    for (const [index, [key, value]] of entries.entries()) {
      const path = [...parentPath, key];
      const lead = index === 0 ? firstLead : blank(firstLead);
      if (typeof value !== 'object' || value === null || isZero(value)) {
        add(toYaml(typeof key === 'number' ? [value] : { [key]: value }), path, lead);
      } else if (typeof key === 'number') addChildren(value, path, `${lead}- `);
      else {
        add(toYaml({ [key]: null }).replace(/ null\n$/, ''), path, lead);
        addChildren(value, path, `${blank(lead)}  `);
      }
    }
  }

  addChildren(root, [], '');
  return lines;
}

function blank(lead: string): string {
  return ' '.repeat(lead.length);
}
