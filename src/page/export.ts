export async function copy(text: string): Promise<void> {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  // A page served over plain HTTP from another machine has no clipboard API.
  const fill = (event: ClipboardEvent): void => {
    event.preventDefault();
    event.clipboardData?.setData('text/plain', text);
  };
  addEventListener('copy', fill);
  const isCopied = document.execCommand('copy');
  removeEventListener('copy', fill);
  if (!isCopied) throw new Error('the browser refused to copy');
}

export function download(text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/yaml' }));
  Object.assign(document.createElement('a'), { href, download: 'desired-state.yaml' }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
