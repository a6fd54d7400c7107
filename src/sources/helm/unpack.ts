import { isPackedSubchart, PULLED_ARCHIVE } from './chart.ts';
import type { NamedFile } from './chart-files.ts';

const MOST_NESTED_ARCHIVES = 16;

/** A chart's files, with each archive among them as a folder. */
export async function unpackChart(files: readonly NamedFile[], depth = 0): Promise<NamedFile[]> {
  const groups: NamedFile[][] = [];
  for (const file of files) {
    const isPulled = files.length === 1 && file.name === PULLED_ARCHIVE;
    const isArchive =
      isPulled || isPackedSubchart({ ...file, name: file.name.replace(/^(?:charts\/[^/]+\/)+(?=charts\/)/, '') });
    if (isArchive && depth < MOST_NESTED_ARCHIVES) {
      const { readArchive } = await import('./archive.ts');
      // Helm applies no .helmignore to an archive.
      const entries = (await readArchive(file)).filter(({ name }) => !/^\.?\.?\//.test(name));
      const folder = isPulled ? '' : `${file.name}-unpacked/`;
      const unpacked = await unpackChart(isPulled ? entries.map(emptyHelmignore) : entries, depth + 1);
      groups.push(unpacked.map(({ name, content }) => ({ name: folder + name, content })));
    } else groups.push([file]);
  }
  return groups.flat();
}

function emptyHelmignore(file: NamedFile): NamedFile {
  return file.name === '.helmignore' ? { ...file, content: Buffer.alloc(0) } : file;
}
