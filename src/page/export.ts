const REFUSED = 'The browser did not allow it. Let this page use the clipboard, and try again.';

/** Safari allows a write only within the click, so the clipboard is handed the text before it has arrived. */
export async function copy(text: Promise<string> | string): Promise<void> {
  if (!isSecureContext) return copyOverHttp(await text);
  const blob = Promise.resolve(text).then((content) => new Blob([content], { type: 'text/plain' }));
  const [written] = await Promise.allSettled([navigator.clipboard.write([new ClipboardItem({ 'text/plain': blob })])]);
  // If the text never came, that is the cause.
  await blob;
  if (written.status === 'rejected') throw new Error(REFUSED);
}

/** A page served over plain HTTP from another machine has no clipboard API. */
function copyOverHttp(text: string): void {
  const fill = (event: ClipboardEvent): void => {
    event.preventDefault();
    event.clipboardData?.setData('text/plain', text);
  };
  addEventListener('copy', fill);
  const isCopied = document.execCommand('copy');
  removeEventListener('copy', fill);
  if (!isCopied) throw new Error(REFUSED);
}

export function download(text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/yaml' }));
  Object.assign(document.createElement('a'), { href, download: 'desired-state.yaml' }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
