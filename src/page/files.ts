const RENDERED_SOURCE = /^(?:Chart\.yaml|kustomization\.ya?ml|Kustomization)$/;

/** A file is copied, as a browser refuses to send one again that has since changed on disk. */
export async function copyOf(file: File, name: string = file.name): Promise<File> {
  return new File([await file.arrayBuffer()], name);
}

/** The dropped files, and the manifests in dropped folders. It must be called within the event. */
export async function droppedFiles({ items }: DataTransfer): Promise<File[]> {
  const found = [...items].map(async (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (!entry?.isDirectory) return file ? [await copyOf(file)] : [];
    const manifests = await manifestsUnder(entry);
    if (manifests.length === 0)
      throw new Error(`The folder ${entry.name} has no YAML or JSON file with an object in it.`);
    return manifests;
  });
  return (await Promise.all(found)).flat();
}

async function manifestsUnder(entry: FileSystemEntry): Promise<File[]> {
  const path = entry.fullPath.slice(1);
  if (entry.isDirectory) {
    const children = (await childrenOf(entry as FileSystemDirectoryEntry)).filter(({ name }) => !name.startsWith('.'));
    if (children.some(({ name }) => RENDERED_SOURCE.test(name))) {
      throw new Error(`${path} is a chart or a kustomization, which the page cannot render. Run: unflap serve ${path}`);
    }
    return (await Promise.all(children.map(manifestsUnder))).flat();
  }
  if (!/\.(?:ya?ml|json)$/.test(path)) return [];
  const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
  // As in Argo CD, a file that is no manifest is passed over. In UTF-16, every other byte of these words is zero.
  const text = (await file.text()).replaceAll('\0', '');
  return text.includes('apiVersion') && text.includes('kind') ? [await copyOf(file, path)] : [];
}

/** A browser lists a folder a hundred entries at a time. */
async function childrenOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const children: FileSystemEntry[] = [];
  for (;;) {
    const more = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (more.length === 0) return children.sort((left, right) => (left.name < right.name ? -1 : 1));
    children.push(...more);
  }
}
